import random;

override size = 192u;
override density = 0.3;

@group(0) @binding(0) var<storage, read_write> alive: array<u32>;

struct Cell { alive: u32 }

fn live(near: array<array<Cell, 3>, 3>) -> Cell {
    var count = 0u;
    for (var i = 0; i < 9; i++) { count += near[i / 3][i % 3].alive; }
    return Cell(select(u32(count == 3), near[1][1].alive, count == 4));
}

@compute @workgroup_size(64)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    let i = id.y * size + id.x;
    if id.x < size { alive[i] = u32(random_f32(0, i) < density); }
}
