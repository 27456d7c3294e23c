import random;

override size = 256u;
override spread = 0.2;
override growth = 0.04;

@group(0) @binding(0) var<storage, read_write> u: array<f32>;

// The members of Cell name buffers. near[1][1] is the cell itself; the indices are [y][x].
struct Cell { u: f32 }

fn grow(near: array<array<Cell, 3>, 3>) -> Cell {
    let here = near[1][1].u;
    let laplacian = near[0][1].u + near[2][1].u + near[1][0].u + near[1][2].u - 4 * here;
    return Cell(here + spread * laplacian + growth * here * (1 - here));
}

@compute @workgroup_size(64)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    let i = id.y * size + id.x;
    if id.x < size { u[i] = f32(random_f32(0, i) < 0.0002); }
}
