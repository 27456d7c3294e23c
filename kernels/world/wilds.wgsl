// Wilderness, streamed around the camera: 8×8 chunks, each made afresh when it comes into range. It lives in
// view buffers, so it moves only while someone watches, and cannot affect the world.
import wilderness;

const WILD_SIDE = 8u;
const WILD_CREATURES = WILD_SIDE * WILD_SIDE * PER_CHUNK;

// The chunk and step for which a creature was last drawn. The step is counted from 1, so that zeros are no chunk.
struct Sighting { chunk: vec2i, step: u32 }

@group(0) @binding(42) var<storage, read_write> wildlife: array<Creature>;
@group(0) @binding(43) var<storage, read_write> sightings: array<Sighting>;

@compute @workgroup_size(64)
fn stream_wilds(@builtin(global_invocation_id) id: vec3u) {
    let corner = vec2i(round(foreground().xz / CHUNK_SIDE)) - i32(WILD_SIDE / 2);
    let berth = vec2(id.x / PER_CHUNK % WILD_SIDE, id.x / PER_CHUNK / WILD_SIDE);
    let chunk = corner + vec2i((berth - vec2u(corner)) % WILD_SIDE);
    let last = sightings[id.x];
    let k = id.x % PER_CHUNK;
    if last.step == 0 || any(last.chunk != chunk) {
        wildlife[id.x] = wild_creature(chunk, k);
    } else if last.step <= clock_step() {
        let dt = min(f32(clock_step() + 1 - last.step) * seconds(), 0.05);
        let drives = Wild(dt, saturate(stats.energy / 100), f32(climate.singularity != CALM), climate.agitation / 3, pow(0.985, 60 * dt));
        wildlife[id.x] = wild_wander(wildlife[id.x], vec2f(chunk), k, wild_step_seed(chunk), drives);
    }
    sightings[id.x] = Sighting(chunk, clock_step() + 1);
}

fn wild_place(i: u32) -> vec3f {
    let c = wildlife[i];
    return vec3(c.x, land_height(vec2(c.x, c.z)) + 4 + 3 * c.kind + abs(c.y), c.z);
}

// They fade towards the edge of the range, so that none is seen to appear.
fn wild_glow(i: u32) -> f32 {
    return saturate(3 - distance(wild_place(i).xz, foreground().xz) / 115) * (0.7 + 0.6 * sine(1.7 * climate.time + f32(i)));
}
