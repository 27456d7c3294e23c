// Chunks of wilderness that fill a square around the origin.
import wilderness;

override n = 6272u;
override dt = 1.0 / 60;
override resource = 0.5;
override threat = 0.5;
override exploration = 0.5;

override chunks = (n - 1) / PER_CHUNK + 1;
override chunks_across = u32(ceil(sqrt(f32(chunks))));
override damping = pow(0.985, 60 * dt);

@group(0) @binding(0) var<storage, read_write> creatures: array<Creature>;
@group(0) @binding(1) var<storage, read_write> step_seeds: array<u32>;

fn chunk_at(chunk: u32) -> vec2i { return vec2i(vec2(chunk % chunks_across, chunk / chunks_across) - chunks_across / 2); }

@compute @workgroup_size(64)
fn populate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { creatures[id.x] = wild_creature(chunk_at(id.x / PER_CHUNK), id.x % PER_CHUNK); }
}

@compute @workgroup_size(64)
fn seed_chunks(@builtin(global_invocation_id) id: vec3u) {
    if id.x < chunks { step_seeds[id.x] = wild_step_seed(chunk_at(id.x)); }
}

@compute @workgroup_size(64)
fn wander(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n || dt == 0 { return; }
    let chunk = id.x / PER_CHUNK;
    creatures[id.x] = wild_wander(creatures[id.x], vec2f(chunk_at(chunk)), id.x % PER_CHUNK, step_seeds[chunk], Wild(dt, resource, threat, exploration, damping));
}
