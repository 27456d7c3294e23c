import random;

override n = 10000u;
override radius = 7.0;

struct Body { position: vec3f, velocity: vec3f }

@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;

fn chance(stream: u32, i: u32) -> f32 { return 2 * random_fraction(random_u32_at(stream, i, 0)) - 1; }

@compute @workgroup_size(64)
fn circle(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let angle = 0.02 * f32(clock_step()) + 3.14 * chance(0, id.x);
    let way = vec3(cos(angle), sin(angle), chance(1, id.x));
    bodies[id.x] = Body(vec3(1.5, 0.9, 0.5) * vec3(chance(2, id.x), chance(3, id.x), chance(4, id.x)) + 0.03 * way, way);
}
