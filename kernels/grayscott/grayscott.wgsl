// Gray–Scott by explicit Euler steps. The defaults are from Pearson, Science 261 (1993).
import random;

override size = 256u;
override width = size;
override height = size;
override du = 0.2097152;
override dv = 0.1048576;
override feed = 0.04;
override kill = 0.06;
override stencil = 5u;

@group(0) @binding(0) var<storage, read_write> u: array<f32>;
@group(0) @binding(1) var<storage, read_write> v: array<f32>;

struct Cell { u: f32, v: f32 }

fn both(cell: Cell) -> vec2f { return vec2(cell.u, cell.v); }

fn laplacian(near: array<array<Cell, 3>, 3>) -> vec2f {
    let centre = both(near[1][1]);
    let edges = (both(near[1][0]) + both(near[1][2])) + (both(near[0][1]) + both(near[2][1]));
    if stencil == 5 { return edges - 4 * centre; }
    let corners = (both(near[0][0]) + both(near[0][2])) + (both(near[2][0]) + both(near[2][2]));
    return (0.2 * edges + 0.05 * corners) - centre;
}

fn floored(x: f32) -> f32 { return select(x, 0.0, x < 1e-12); }

fn react(near: array<array<Cell, 3>, 3>) -> Cell {
    let c = near[1][1];
    let lap = laplacian(near);
    let w = (c.u * c.v) * c.v;
    return Cell(
        floored(c.u + ((du * lap.x - w) + feed * (1 - c.u))),
        floored(c.v + ((dv * lap.y + w) - (feed + kill) * c.v)),
    );
}

// Noisy squares of v: one in the middle, and one in every 24 elsewhere.
@compute @workgroup_size(64)
fn sow(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= width { return; }
    let square = id.xy / 20;
    let sown = all(square == vec2(width, height) / 40) || random_u32(0, square.y * 65537 + square.x) % 24 == 0;
    let i = id.y * width + id.x;
    u[i] = select(1.0, 0.495 + 0.01 * random_f32(1, i), sown);
    v[i] = select(0.0, 0.2475 + 0.005 * random_f32(2, i), sown);
}
