// One explicit Euler step of Gray–Scott, for a stencil over the buffers u and v.

struct Reactants { u: f32, v: f32 }

// Each is for one step and one cell. The Laplacian has 5 or 9 points.
struct Reaction { du: f32, dv: f32, feed: f32, kill: f32, rate: f32, points: u32 }

fn reaction_laplacian(near: array<array<Reactants, 3>, 3>, points: u32) -> vec2f {
    var c: array<array<vec2f, 3>, 3>;
    for (var i = 0; i < 9; i++) { c[i / 3][i % 3] = vec2(near[i / 3][i % 3].u, near[i / 3][i % 3].v); }
    let edges = (c[1][0] + c[1][2]) + (c[0][1] + c[2][1]);
    if points == 5 { return edges - 4 * c[1][1]; }
    return (0.2 * edges + 0.05 * ((c[0][0] + c[0][2]) + (c[2][0] + c[2][2]))) - c[1][1];
}

fn reaction_floored(x: f32) -> f32 { return select(x, 0.0, x < 1e-12); }

fn reaction_step(near: array<array<Reactants, 3>, 3>, r: Reaction) -> Reactants {
    let c = near[1][1];
    let lap = reaction_laplacian(near, r.points);
    let meeting = (c.u * c.v) * c.v;
    let w = select(r.rate * meeting, meeting, r.rate == 1);
    return Reactants(
        reaction_floored(c.u + ((r.du * lap.x - w) + r.feed * (1 - c.u))),
        reaction_floored(c.v + ((r.dv * lap.y + w) - (r.feed + r.kill) * c.v)),
    );
}
