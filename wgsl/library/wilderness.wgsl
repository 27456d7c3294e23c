// Creatures that never meet, each kept within its own chunk of open country.
import random;

const CHUNK_SIDE = 100.0;
const PER_CHUNK = 128u;

struct Creature { x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, kind: f32, seed: f32 }

// The three drives are from 0 to 1. The damping is 0.985 to the power of 60 dt.
struct Wild { dt: f32, resource: f32, threat: f32, exploration: f32, damping: f32 }

// Draw number `draw`, counting from 1, of a mulberry32 generator.
fn wild_draw(seed: u32, draw: u32) -> f32 {
    let state = seed + draw * 0x6d2b79f5;
    let a = (state ^ (state >> 15)) * (state | 1);
    let b = a ^ (a + (a ^ (a >> 7)) * (a | 61));
    return random_fraction(b ^ (b >> 14));
}

// FNV-1a, one byte at a time.
const HASH_OF_NOTHING = 0x811c9dc5u;
const HASH_OF_WILDERNESS = 0xf9173cc5u; // "wilderness:"
const HASH_OF_FRAME = 0x4270d894u; // "frame:"

fn wild_hash_byte(hash: u32, byte: u32) -> u32 { return (hash ^ byte) * 16777619; }

fn wild_hash_decimal(start: u32, number: u32) -> u32 {
    var hash = start;
    for (var power = 1000000000u; power > 0; power /= 10) {
        if number >= power || power == 1 { hash = wild_hash_byte(hash, 48 + number / power % 10); }
    }
    return hash;
}

fn wild_hash_signed(hash: u32, number: i32) -> u32 {
    return wild_hash_decimal(select(hash, wild_hash_byte(hash, 45), number < 0), u32(abs(number)));
}

// Continues a hash with text such as "-3,12".
fn wild_hash_pair(hash: u32, pair: vec2i) -> u32 { return wild_hash_signed(wild_hash_byte(wild_hash_signed(hash, pair.x), 44), pair.y); }

fn wild_chunk_seed(at: vec2i) -> u32 { return wild_hash_pair(HASH_OF_WILDERNESS, at) ^ max(clock_seed() ^ 0x77777777, 1); }

// Creature k of a chunk, as it starts.
fn wild_creature(at: vec2i, k: u32) -> Creature {
    let seed = wild_chunk_seed(at) + k;
    let place = CHUNK_SIDE * (vec2f(at) + vec2(wild_draw(seed, 1), wild_draw(seed, 2)));
    let velocity = 2 * (vec2(wild_draw(seed, 3), wild_draw(seed, 4)) - 0.5);
    return Creature(place.x, 0, place.y, velocity.x, 0, velocity.y, floor(5 * wild_draw(seed, 5)), f32(seed));
}

fn wild_step_seed(at: vec2i) -> u32 { return wild_chunk_seed(at) ^ wild_hash_decimal(HASH_OF_FRAME, clock_step()) ^ wild_hash_pair(HASH_OF_NOTHING, at); }

// The level velocity, drawn to a home patch and turned from the edges.
fn wild_steer(velocity: vec2f, place: vec2f, at: vec2f, key: u32, w: Wild) -> vec2f {
    let share = vec2f(((vec2(1103515245u, 214013u) * key + vec2(12345u, 2531011u)) >> vec2(8)) & vec2(0xffff)) / 65536;
    let home = CHUNK_SIDE * (at + 0.12 + 0.76 * share);
    let homing = velocity + 8e-5 * w.resource * (60 * w.dt) * (home - place);
    let ahead = place - CHUNK_SIDE * at + homing * (w.dt * (6 + 10 * w.threat));
    return homing + 0.012 * w.threat * (60 * w.dt) * (saturate((16 - ahead) / 16) - saturate((ahead - 84) / 16));
}

fn wild_wander(c: Creature, at: vec2f, k: u32, seed: u32, w: Wild) -> Creature {
    let adaptive = w.resource > 0 || w.threat > 0 || w.exploration > 0;
    let jitter = vec3(wild_draw(seed, 3 * k + 1), wild_draw(seed, 3 * k + 2), wild_draw(seed, 3 * k + 3)) - 0.5;
    let gain = select(1.0, 0.82 + 0.36 * w.exploration, adaptive) * (60 * w.dt);
    var velocity = vec3(c.vx, c.vy, c.vz) + gain * vec3(0.04, 0.02, 0.04) * jitter;
    if adaptive {
        let level = wild_steer(velocity.xz, vec2(c.x, c.z), at, u32(c.seed) ^ ((k + 1) * 0x9e3779b1), w);
        velocity = vec3(level.x, velocity.y, level.y);
    }
    var place = vec3(c.x, c.y, c.z) + velocity * w.dt;
    velocity *= w.damping;
    let within = place.xz - CHUNK_SIDE * at;
    if any(within < vec2(0)) || any(within >= vec2(CHUNK_SIDE)) {
        let centre = CHUNK_SIDE * (at + 0.5);
        place = vec3(centre.x, place.y, centre.y);
        velocity = vec3(-velocity.x, velocity.y, -velocity.z);
    }
    return Creature(place.x, place.y, place.z, velocity.x, velocity.y, velocity.z, c.kind, c.seed);
}
