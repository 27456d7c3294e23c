import random;

override width = 96u;
override height = 96u;
override depth = 32u;
override a = 4.5;
override b = 7.5;

const DT = 0.005;
const DIFFUSION = vec2(2.0, 16.0);

@group(0) @binding(0) var<storage, read_write> u: array<f32>;
@group(0) @binding(1) var<storage, read_write> v: array<f32>;

struct Cell { u: f32, v: f32 }

fn both(cell: Cell) -> vec2f { return vec2(cell.u, cell.v); }

// The indices are [z][y][x].
fn react(near: array<array<array<Cell, 3>, 3>, 3>) -> Cell {
    let c = both(near[1][1][1]);
    let along_x = both(near[1][1][0]) + both(near[1][1][2]);
    let along_y = both(near[1][0][1]) + both(near[1][2][1]);
    let along_z = both(near[0][1][1]) + both(near[2][1][1]);
    let converted = c.x * c.x * c.y - b * c.x;
    let next = c + DT * (DIFFUSION * (along_x + along_y + along_z - 6 * c) + vec2(a - c.x + converted, -converted));
    return Cell(next.x, next.y);
}

@compute @workgroup_size(64)
fn stir(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&u) { return; }
    u[id.x] = a + 0.2 * random_normal(0, id.x);
    v[id.x] = b / a;
}
