// Death and birth. Survivors close up in order; then come the newborn, as copies of their parents and in
// their order, for as long as there is room.

// An agent is `stride` pieces, each of `piece` words.
override stride = 1u;
override piece = 1u;
// Keeps the scan of the births from overflowing.
override most_births = 1u;

alias Piece = array<u32, piece>;

struct Census { alive: u32, survivors: u32, refused: u32 }

@group(0) @binding(0) var<storage, read> copies: array<u32>;
@group(0) @binding(1) var<storage, read_write> census: Census;
// Each has one entry more than there are slots, which the scans turn into the totals.
@group(0) @binding(2) var<storage, read_write> survivors: array<u32>;
@group(0) @binding(3) var<storage, read_write> births: array<u32>;
@group(0) @binding(4) var<storage, read_write> origins: array<u32>;
@group(0) @binding(5) var<storage, read_write> agents: array<Piece>;
@group(0) @binding(6) var<storage, read_write> moved: array<Piece>;
@group(0) @binding(7) var<storage, read_write> agent_words: array<u32>;
@group(0) @binding(8) var<storage, read> moved_words: array<u32>;

fn slots() -> u32 { return arrayLength(&origins); }

@compute @workgroup_size(64)
fn count_fates(@builtin(global_invocation_id) id: vec3u) {
    if id.x > slots() { return; }
    var count = 0u;
    if id.x < min(census.alive, slots()) { count = copies[id.x]; }
    survivors[id.x] = min(count, 1);
    births[id.x] = min(count - min(count, 1), most_births);
}

@compute @workgroup_size(64)
fn find_origins(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= slots() { return; }
    let kept = survivors[slots()];
    if survivors[id.x + 1] > survivors[id.x] { origins[survivors[id.x]] = id.x; }
    for (var child = births[id.x]; child < min(births[id.x + 1], slots() - kept); child++) {
        origins[kept + child] = id.x;
    }
    if id.x == 0 {
        let born = min(births[slots()], slots() - kept);
        census = Census(kept + born, kept, births[slots()] - born);
    }
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&agents) { return; }
    let slot = id.x / stride;
    var words: Piece;
    if slot < census.alive { words = agents[origins[slot] * stride + id.x % stride]; }
    moved[id.x] = words;
}

@compute @workgroup_size(64)
fn copy_back(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&agent_words) { agent_words[id.x] = moved_words[id.x]; }
}
