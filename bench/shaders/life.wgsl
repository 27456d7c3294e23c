// bench: workgroups 128,128; cells 1048576 words; next 1048576 words
const SIDE = 1024u;

@group(0) @binding(0) var<storage, read> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

fn alive(x: u32, y: u32) -> u32 { return cells[(y % SIDE) * SIDE + x % SIDE] & 1; }

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var count = 0u;
    for (var dy = 0u; dy < 3; dy++) {
        for (var dx = 0u; dx < 3; dx++) {
            if dx != 1 || dy != 1 { count += alive(id.x + SIDE + dx - 1, id.y + SIDE + dy - 1); }
        }
    }
    next[id.y * SIDE + id.x] = u32(count == 3 || (count == 2 && alive(id.x, id.y) == 1));
}
