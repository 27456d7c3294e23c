// bench: workgroups 64,64; picture 1048576 floats; blurred 1048576 floats
const SIDE = 512;

@group(0) @binding(0) var<storage, read> picture: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> blurred: array<vec4f>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let weights = array(0.0625, 0.25, 0.375, 0.25, 0.0625);
    var sum = vec4f();
    for (var dy = -2; dy <= 2; dy++) {
        for (var dx = -2; dx <= 2; dx++) {
            let at = clamp(vec2i(id.xy) + vec2(dx, dy), vec2(0), vec2(SIDE - 1));
            sum += weights[dx + 2] * weights[dy + 2] * picture[at.y * SIDE + at.x];
        }
    }
    blurred[id.y * SIDE + id.x] = sum;
}
