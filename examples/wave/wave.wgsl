override size = 384u;
override speed = 0.5;

@group(0) @binding(0) var<storage, read_write> height: array<f32>;
@group(0) @binding(1) var<storage, read_write> velocity: array<f32>;

struct Cell { height: f32, velocity: f32 }

// Leapfrog: the velocity is half a step behind the height.
fn ripple(near: array<array<Cell, 3>, 3>) -> Cell {
    let here = near[1][1];
    let around = (near[1][0].height + near[1][2].height) + (near[0][1].height + near[2][1].height);
    let next = here.velocity + speed * speed * (around - 4 * here.height);
    return Cell(here.height + next, next);
}

@compute @workgroup_size(64)
fn splash(@builtin(global_invocation_id) id: vec3u) {
    let r = 40 * distance(vec2f(id.xy) / f32(size), vec2(0.3, 0.4));
    if id.x < size { height[id.y * size + id.x] = exp(-r * r) * (1 - r * r); }
}
