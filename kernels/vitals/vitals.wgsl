// Packs what the renderer shows of a body into three vectors, every lane in [0, 1].
import random;

override n = 2000u;

struct Body {
    energy: f32,
    age: f32,
    life: f32,
    activation: f32,
    velocity: vec3f,
    scale: f32,
    defector: u32,
    payoff: f32,
    group: i32,
    phase: f32, // radians
    phylum: i32,
    morphotype: i32,
    place: vec2f, // in the unit square
}

@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(1) var<storage, read_write> vitals: array<array<vec4f, 3>>;

fn finite(x: f32) -> f32 { return select(0.0, x, x - x == 0); }

// frac(0.618… · id), in fixed point so that large identifiers keep their digits.
fn golden_hue(id: i32) -> f32 { return random_fraction(u32(max(id, 0)) * 0x9e3779b9); }

@compute @workgroup_size(32)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let b = bodies[id.x];
    let velocity = vec3(finite(b.velocity.x), finite(b.velocity.y), finite(b.velocity.z));
    let senescence = select(0.0, finite(b.age) / b.life, finite(b.life) > 0);
    vitals[id.x] = array(
        saturate(vec4(finite(b.energy) / 100, senescence, finite(b.activation), 8 * length(velocity))),
        vec4(f32(b.defector != 0), saturate(finite(b.payoff) / 5), golden_hue(b.group), fract(finite(b.phase) / 6.283185307179586)),
        vec4(golden_hue(b.phylum), golden_hue(b.morphotype), saturate(0.5 + 8 * velocity.y), saturate((finite(b.scale) - 0.4) / 1.6)),
    );
}

@compute @workgroup_size(32)
fn create(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let i = id.x;
    let life = 600 + 1200 * random_f32(0, i);
    let traits = random_u32(1, i);
    bodies[i] = Body(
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
