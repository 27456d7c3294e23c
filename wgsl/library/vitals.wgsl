// Packs what the renderer shows of a body into three vectors, every lane in [0, 1].
import random;

struct Condition {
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
    place: vec2f, // not shown
}

fn vitals_finite(x: f32) -> f32 { return select(0.0, x, x - x == 0); }

// frac(0.618… · id), in fixed point so that large identifiers keep their digits.
fn vitals_hue(id: i32) -> f32 { return random_fraction(u32(max(id, 0)) * 0x9e3779b9); }

fn vitals_pack(b: Condition) -> array<vec4f, 3> {
    let velocity = vec3(vitals_finite(b.velocity.x), vitals_finite(b.velocity.y), vitals_finite(b.velocity.z));
    let senescence = select(0.0, vitals_finite(b.age) / b.life, vitals_finite(b.life) > 0);
    return array(
        saturate(vec4(vitals_finite(b.energy) / 100, senescence, vitals_finite(b.activation), 8 * length(velocity))),
        vec4(f32(b.defector != 0), saturate(vitals_finite(b.payoff) / 5), vitals_hue(b.group), fract(vitals_finite(b.phase) / 6.283185307179586)),
        vec4(vitals_hue(b.phylum), vitals_hue(b.morphotype), saturate(0.5 + 8 * velocity.y), saturate((vitals_finite(b.scale) - 0.4) / 1.6)),
    );
}
