// bench: workgroups 128,96; turns 786432 words
@group(0) @binding(0) var<storage, read_write> turns: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let c = vec2f(id.xy) / 340 - vec2(2.2, 1.13);
    var z = vec2f();
    var count = 0u;
    while count < 256 && dot(z, z) < 4 {
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        count++;
    }
    turns[id.y * 1024 + id.x] = count;
}
