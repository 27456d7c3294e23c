// Finds the mark that the last frame shows at a pixel. Small points are given some room.

struct Picked { at: vec2f, share: vec2f, rank: atomic<u32>, slot: atomic<u32> }

@group(0) @binding(25) var<storage, read_write> picked: Picked;

fn from_corner(slot: u32) -> vec2f { return picked.at - vec2f(corners(boxes[slot]).xy); }

// 0 for a miss. Nearer marks rank higher, and of those about as near, the closer to the pixel.
fn rank_of(slot: u32) -> u32 {
    const ROOM = 5.0;
    let box = vec4f(corners(boxes[slot]));
    if boxes[slot].y == 0 || boxes[slot].x >> 30 == OVERLAY || any(picked.at < box.xy - ROOM) || any(picked.at > box.zw + ROOM + 1) { return 0; }
    let mark = marks[slot];
    let at = from_corner(slot);
    var nearness = linear_at(plane_of(mark), at);
    var miss = select(2.0, 1.0, all(edges_at(mark, at) >= vec3(0)));
    if kind_of(mark) > WIRE {
        nearness = 1.001 * (mark.a.w + mark.c.y);
        miss = distance(at, mark.a.xy) / max(mark.a.z, ROOM);
    }
    return select(0, (bitcast<u32>(nearness) | 255) - u32(255 * miss), miss <= 1 && nearness > 0 && kind_of(mark) != LINE);
}

@compute @workgroup_size(64)
fn rank_marks(@builtin(global_invocation_id) id: vec3u) {
    let rank = rank_of(id.x);
    if rank > 0 { atomicMax(&picked.rank, rank); }
}

@compute @workgroup_size(64)
fn choose_mark(@builtin(global_invocation_id) id: vec3u) {
    let rank = rank_of(id.x);
    if rank > 0 && rank == atomicLoad(&picked.rank) { atomicMin(&picked.slot, id.x); }
}

@compute @workgroup_size(1)
fn place_on_mark() {
    let slot = atomicLoad(&picked.slot);
    picked.share = texture_share(marks[slot], corner_weights(edges_at(marks[slot], from_corner(slot))));
}
