// Creatures that never meet, each kept within its own 100×100 chunk. The chunks fill a square around the origin.
import random;

override n = 6272u;
override dt = 1.0 / 60;
override resource = 0.5;
override threat = 0.5;
override exploration = 0.5;

const CHUNK_SIDE = 100.0;
const PER_CHUNK = 128u;
override chunks = (n - 1) / PER_CHUNK + 1;
override chunks_across = u32(ceil(sqrt(f32(chunks))));
override frames = 60 * dt;
override damping = pow(0.985, frames);
override adaptive = resource > 0 || threat > 0 || exploration > 0;

struct Creature { x: f32, y: f32, z: f32, vx: f32, vy: f32, vz: f32, kind: f32, seed: f32 }

@group(0) @binding(0) var<storage, read_write> creatures: array<Creature>;
@group(0) @binding(1) var<storage, read_write> step_seeds: array<u32>;

// Draw number `draw`, counting from 1, of a mulberry32 generator.
fn mulberry(seed: u32, draw: u32) -> f32 {
    let state = seed + draw * 0x6d2b79f5;
    let a = (state ^ (state >> 15)) * (state | 1);
    let b = a ^ (a + (a ^ (a >> 7)) * (a | 61));
    return random_fraction(b ^ (b >> 14));
}

// FNV-1a, one byte at a time.
const HASH_OF_NOTHING = 0x811c9dc5u;
const HASH_OF_WILDERNESS = 0xf9173cc5u; // "wilderness:"
const HASH_OF_FRAME = 0x4270d894u; // "frame:"

fn hash_byte(hash: u32, byte: u32) -> u32 { return (hash ^ byte) * 16777619; }

fn hash_decimal(start: u32, number: u32) -> u32 {
    var hash = start;
    for (var power = 1000000000u; power > 0; power /= 10) {
        if number >= power || power == 1 { hash = hash_byte(hash, 48 + number / power % 10); }
    }
    return hash;
}

fn hash_signed(hash: u32, number: i32) -> u32 {
    return hash_decimal(select(hash, hash_byte(hash, 45), number < 0), u32(abs(number)));
}

// Continues a hash with text such as "-3,12".
fn hash_pair(hash: u32, pair: vec2i) -> u32 { return hash_signed(hash_byte(hash_signed(hash, pair.x), 44), pair.y); }

fn chunk_at(chunk: u32) -> vec2i { return vec2i(vec2(chunk % chunks_across, chunk / chunks_across) - chunks_across / 2); }

fn chunk_seed(at: vec2i) -> u32 { return hash_pair(HASH_OF_WILDERNESS, at) ^ max(clock_seed() ^ 0x77777777, 1); }

@compute @workgroup_size(64)
fn populate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let at = chunk_at(id.x / PER_CHUNK);
    let seed = chunk_seed(at) + id.x % PER_CHUNK;
    let place = CHUNK_SIDE * (vec2f(at) + vec2(mulberry(seed, 1), mulberry(seed, 2)));
    let velocity = 2 * (vec2(mulberry(seed, 3), mulberry(seed, 4)) - 0.5);
    creatures[id.x] = Creature(place.x, 0, place.y, velocity.x, 0, velocity.y, floor(5 * mulberry(seed, 5)), f32(seed));
}

@compute @workgroup_size(64)
fn seed_chunks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= chunks { return; }
    let at = chunk_at(id.x);
    step_seeds[id.x] = chunk_seed(at) ^ hash_decimal(HASH_OF_FRAME, clock_step()) ^ hash_pair(HASH_OF_NOTHING, at);
}

// The level velocity, drawn to a home patch and turned from the edges.
fn steer(velocity: vec2f, place: vec2f, at: vec2f, key: u32) -> vec2f {
    let share = vec2f(((vec2(1103515245u, 214013u) * key + vec2(12345u, 2531011u)) >> vec2(8)) & vec2(0xffff)) / 65536;
    let home = CHUNK_SIDE * (at + 0.12 + 0.76 * share);
    let homing = velocity + 8e-5 * resource * frames * (home - place);
    let ahead = place - CHUNK_SIDE * at + homing * (dt * (6 + 10 * threat));
    return homing + 0.012 * threat * frames * (saturate((16 - ahead) / 16) - saturate((ahead - 84) / 16));
}

@compute @workgroup_size(64)
fn wander(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n || dt == 0 { return; }
    let c = creatures[id.x];
    let k = id.x % PER_CHUNK;
    let at = vec2f(chunk_at(id.x / PER_CHUNK));
    let seed = step_seeds[id.x / PER_CHUNK];
    let jitter = vec3(mulberry(seed, 3 * k + 1), mulberry(seed, 3 * k + 2), mulberry(seed, 3 * k + 3)) - 0.5;
    let gain = select(1.0, 0.82 + 0.36 * exploration, adaptive) * frames;
    var velocity = vec3(c.vx, c.vy, c.vz) + gain * vec3(0.04, 0.02, 0.04) * jitter;
    if adaptive {
        let level = steer(velocity.xz, vec2(c.x, c.z), at, u32(c.seed) ^ ((k + 1) * 0x9e3779b1));
        velocity = vec3(level.x, velocity.y, level.y);
    }
    var place = vec3(c.x, c.y, c.z) + velocity * dt;
    velocity *= damping;
    let within = place.xz - CHUNK_SIDE * at;
    if any(within < vec2(0)) || any(within >= vec2(CHUNK_SIDE)) {
        let centre = CHUNK_SIDE * (at + 0.5);
        place = vec3(centre.x, place.y, centre.y);
        velocity = vec3(-velocity.x, velocity.y, -velocity.z);
    }
    creatures[id.x] = Creature(place.x, place.y, place.z, velocity.x, velocity.y, velocity.z, c.kind, c.seed);
}
