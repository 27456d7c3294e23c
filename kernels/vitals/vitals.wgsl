// Bodies in the unit square, and their vitals.
import random;
import vitals;

override n = 2000u;

@group(0) @binding(0) var<storage, read_write> bodies: array<Condition>;
@group(0) @binding(1) var<storage, read_write> vitals: array<array<vec4f, 3>>;

@compute @workgroup_size(32)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { vitals[id.x] = vitals_pack(bodies[id.x]); }
}

@compute @workgroup_size(32)
fn create(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let i = id.x;
    let life = 600 + 1200 * random_f32(0, i);
    let traits = random_u32(1, i);
    bodies[i] = Condition(
        100 * random_f32(2, i), life * random_f32(3, i), life, 0, vec3f(), 0.4 + 1.6 * random_f32(4, i),
        traits & 1, 5 * random_f32(5, i), i32((traits >> 1) & 15) - 1, 6 * random_f32(6, i),
        i32((traits >> 5) & 7), i32((traits >> 8) & 63), vec2(random_f32(7, i), random_f32(8, i)),
    );
}

// The default scene: bodies drift, age and are reborn.
@compute @workgroup_size(32)
fn live(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    var b = bodies[id.x];
    let chance = vec4f(unpack4xU8(random_u32(0, id.x))) / 256 - 0.498046875;
    b.velocity = 0.98 * b.velocity + 0.02 * chance.xyz;
    b.place = fract(b.place + 0.01 * b.velocity.xz);
    b.energy = clamp(b.energy + 2 * chance.w, 0, 120);
    b.age = select(0.0, b.age + 1, b.age < b.life);
    b.phase += 0.05;
    b.activation = sin(b.phase);
    bodies[id.x] = b;
}
