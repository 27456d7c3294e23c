// The connectome, and the tribes and hubs that are found in it.
import graph;
import links;

const GRAPH_DEGREE = LINKS;
const HUB_RANK = 1.75;
// Below this a group is one that an organism is born to.
const FIRST_TRIBE = 8u;
const LEAST_TRIBE_LINKS = 60u;

@group(0) @binding(23) var<storage, read_write> links: array<array<u32, LINKS>>;
// A place, and the bits of its number in the grid's list.
@group(0) @binding(24) var<storage, read_write> link_places: array<vec4f>;
// Each one's weight and activation as the step found them.
@group(0) @binding(25) var<storage, read_write> signals: array<vec2f>;

@compute @workgroup_size(64)
fn unlink(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= slots { return; }
    for (var k = 0u; k < LINKS; k++) { links[id.x][k] = NO_LINK; }
}

@compute @workgroup_size(64)
fn gather_links(@builtin(global_invocation_id) id: vec3u) {
    if is_alive(id.x) { link_places[id.x] = vec4(bodies[order[id.x]].position, bitcast<f32>(order[id.x])); }
}

@compute @workgroup_size(64)
fn link(@builtin(global_invocation_id) id: vec3u) {
    if !is_alive(id.x) { return; }
    let here = link_places[id.x];
    let slot = bitcast<u32>(here.w);
    links[slot] = links_nearest(grid_near(neighbourhoods(), &starts, here.xz), &link_places, here.xyz, slot);
}

@compute @workgroup_size(64)
fn signal(@builtin(global_invocation_id) id: vec3u) {
    if is_alive(id.x) { signals[id.x] = vec2(natures[id.x].weight, minds[id.x].activation); }
}

// Links count for a sixteenth, or every cluster would saturate.
fn inflow_of(slot: u32, weight: f32) -> f32 {
    var inflow = 0.0;
    for (var k = 0u; k < LINKS; k++) {
        let other = signals[min(links[slot][k], census.alive - 1)];
        inflow += select(links_inflow(weight, other.x, other.y), 0, links[slot][k] == NO_LINK);
    }
    return inflow / 16;
}

// At the start of an epoch, each takes the tribe and rank that the last one found for it, or for its forebear.
@compute @workgroup_size(64)
fn join_tribes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= slots { return; }
    let links_within = atomicLoad(&graph_sums[id.x].degree);
    if links_within >= LEAST_TRIBE_LINKS {
        atomicAdd(&tally.tribes, 1);
        atomicMax(&tally.largest_tribe, (min(links_within / 16, 0x3fff) << 12) | (id.x & 0xfff));
    }
    if !is_alive(id.x) || standings[id.x].node == NO_LINK { return; }
    let found = graph_nodes[standings[id.x].node];
    standings[id.x].rank = found.rank;
    if atomicLoad(&graph_sums[found.community].degree) >= LEAST_TRIBE_LINKS { natures[id.x].group = FIRST_TRIBE + found.community; }
}

// The graph's rows are in the grid's order, so that neighbours lie together in memory.
@compute @workgroup_size(64)
fn number_nodes(@builtin(global_invocation_id) id: vec3u) {
    if is_alive(id.x) { standings[order[id.x]].node = id.x; }
}

@compute @workgroup_size(64)
fn copy_graph(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= slots { return; }
    for (var k = 0u; k < LINKS; k++) {
        var node = NO_LINK;
        if is_alive(id.x) && links[order[id.x]][k] != NO_LINK { node = standings[links[order[id.x]][k]].node; }
        graph_links[id.x][k] = node;
    }
}
