import random;

override size = 64u;

@group(0) @binding(0) var<storage, read_write> heat: array<f32>;

struct Cell { heat: f32 }

fn conduct(near: array<array<array<Cell, 3>, 3>, 3>) -> Cell {
    let here = near[1][1][1].heat;
    let around = near[1][1][0].heat + near[1][1][2].heat + near[1][0][1].heat + near[1][2][1].heat + near[0][1][1].heat + near[2][1][1].heat;
    return Cell(here + 0.15 * (around - 6 * here));
}

@compute @workgroup_size(64)
fn warm(@builtin(global_invocation_id) id: vec3u) {
    let i = (id.z * size + id.y) * size + id.x;
    if id.x < size { heat[i] = random_f32(0, i); }
}
