// bench: workgroups 64; bodies 16384 floats; pulls 16384 floats
@group(0) @binding(0) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> pulls: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let here = bodies[id.x].xyz;
    var pull = vec3f();
    for (var j = 0u; j < arrayLength(&bodies); j++) {
        let other = bodies[j];
        let offset = other.xyz - here;
        let near = inverseSqrt(dot(offset, offset) + 0.001);
        pull += offset * (other.w * near * near * near);
    }
    pulls[id.x] = vec4(pull, 0);
}
