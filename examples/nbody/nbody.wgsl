import random;

override n = 2048u;
override dt = 0.004;
override softening = 0.05;

struct Body { position: vec3f, mass: f32, velocity: vec3f }

@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;

fn nearness(offset: vec3f) -> f32 { return inverseSqrt(dot(offset, offset) + softening * softening); }

@compute @workgroup_size(64)
fn drift(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { bodies[id.x].position += 0.5 * dt * bodies[id.x].velocity; }
}

@compute @workgroup_size(64)
fn kick(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let here = bodies[id.x].position;
    var pull = vec3f();
    for (var j = 0u; j < n; j++) {
        let offset = bodies[j].position - here;
        let near = nearness(offset);
        pull += offset * (bodies[j].mass * near * near * near);
    }
    bodies[id.x].velocity += dt * pull;
}

fn energy(i: u32) -> f32 {
    var potential = 0.0;
    for (var j = 0u; j < n; j++) {
        if j != i { potential -= bodies[j].mass * nearness(bodies[j].position - bodies[i].position); }
    }
    return 0.5 * bodies[i].mass * (dot(bodies[i].velocity, bodies[i].velocity) + potential);
}

@compute @workgroup_size(64)
fn spin_up(@builtin(global_invocation_id) id: vec3u) {
    let radius = sqrt(random_f32(0, id.x));
    let angle = 6.2831853 * random_f32(1, id.x);
    let outward = vec3(cos(angle), sin(angle), 0);
    let lift = vec3(0, 0, 0.02 * random_normal(2, id.x));
    if id.x < n { bodies[id.x] = Body(radius * outward + lift, 1 / f32(n), 1.2 * radius * cross(vec3(0, 0, 1), outward)); }
}
