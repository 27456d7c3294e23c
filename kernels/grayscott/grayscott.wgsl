// Gray–Scott by explicit Euler steps. The defaults are from Pearson, Science 261 (1993).
import random;
import reaction;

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

fn react(near: array<array<Reactants, 3>, 3>) -> Reactants { return reaction_step(near, Reaction(du, dv, feed, kill, 1, stencil)); }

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
