// Random numbers that depend on the seed, a stream, an identity and the step, and on nothing else.
// Use one stream for each purpose, and the element's index or identity as the identity.
import clock;

// A one-to-one mixer, with the constants of MurmurHash3's finaliser.
fn random_mix(x: u32) -> u32 {
    let a = (x ^ (x >> 16)) * 0x85ebca6b;
    let b = (a ^ (a >> 13)) * 0xc2b2ae35;
    return b ^ (b >> 16);
}

// The draw that belongs to any step. It has two keys, so that no stream is a shifted copy of another.
fn random_u32_at(stream: u32, identity: u32, step: u32) -> u32 {
    let first = random_mix(random_mix(random_mix(clock_seed() + 0x9e3779b9) + stream) + step);
    let second = random_mix(random_mix(random_mix(step + 0x7f4a7c15) ^ clock_seed()) - stream);
    return random_mix(random_mix(identity + first) ^ second);
}

fn random_u32(stream: u32, identity: u32) -> u32 { return random_u32_at(stream, identity, clock_step()); }

// The upper 24 bits as a fraction in [0, 1).
fn random_fraction(bits: u32) -> f32 { return f32(bits >> 8) * 0x1p-24; }

// Uniform in [0, 1).
fn random_f32(stream: u32, identity: u32) -> f32 { return random_fraction(random_u32(stream, identity)); }

// Normal with mean 0 and variance 1, by the Box–Muller transform. The tails end at 6.7.
fn random_normal(stream: u32, identity: u32) -> f32 {
    let radius = sqrt(-2 * log((f32(random_u32(stream, identity)) + 0.5) * 0x1p-32));
    return radius * cos(6.283185307179586 * random_f32(stream ^ 0x80000000, identity));
}
