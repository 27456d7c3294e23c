// Communities (Louvain) and ranks (PageRank) of a graph, for the same small share of the work in every step.
//
// Declare GRAPH_DEGREE, the most links that a node has, of up to 2^24 nodes. The three buffers below are state, with a row for each node;
// graph_moves is scratch, of a quarter that length. In each step run graph_choose and graph_commit over a quarter of the
// nodes, and graph_spread over a sixteenth. graph_links must stay the same for an epoch: steps 1 to GRAPH_EPOCH, and so on.
// At the end of each, graph_nodes has the results.
import random;

const GRAPH_EPOCH = 480u;
const GRAPH_NO_LINK = 0xffffffffu;

struct GraphNode {
    community: u32, // the number of one of the nodes
    rank: f32,      // proportional to PageRank with a damping of 0.85, and 1 on average if every node has a link
}

// What is added up for the community of the same number, or for the node.
struct GraphSums {
    degree: atomic<u32>,
    suitor: atomic<u32>, // the community that it might join, below a byte that ranks it
    bond: atomic<u32>,   // its links to that community
    joins: atomic<u32>,  // one more than the community that it would gain by joining
    inflow: array<atomic<u32>, 2>,
    all_links: array<atomic<u32>, 2>, // of the whole graph, in the first row
}

@group(0) @binding(90) var<storage, read_write> graph_links: array<array<u32, GRAPH_DEGREE>>;
@group(0) @binding(91) var<storage, read_write> graph_nodes: array<GraphNode>;
@group(0) @binding(92) var<storage, read_write> graph_sums: array<GraphSums>;
@group(0) @binding(93) var<storage, read_write> graph_moves: array<vec2u>;

// A sweep through the nodes takes four steps. After the first, nodes move to the neighbouring community that raises
// modularity most. Later, each such sweep is followed by four in which whole communities merge.
const GRAPH_FIRST_MERGE = 22u;
const GRAPH_LAST_MERGE = 116u;
const GRAPH_MOVING = 4u;

fn graph_sweep(shares: u32) -> u32 { return (clock_step() - 1) % GRAPH_EPOCH / shares; }
fn graph_node(invocation: u32, shares: u32) -> u32 { return invocation * shares + (clock_step() - 1) % shares; }
fn graph_epoch() -> u32 { return (clock_step() - 1) / GRAPH_EPOCH; }

fn graph_degree(links: array<u32, GRAPH_DEGREE>) -> u32 {
    var degree = 0u;
    for (var k = 0u; k < GRAPH_DEGREE; k++) { degree += u32(links[k] != GRAPH_NO_LINK); }
    return degree;
}

fn graph_communities_around(node: u32) -> array<u32, GRAPH_DEGREE> {
    var around = graph_links[node];
    for (var k = 0u; k < GRAPH_DEGREE; k++) {
        if around[k] != GRAPH_NO_LINK { around[k] = graph_nodes[around[k]].community; }
    }
    return around;
}

fn graph_count(around: array<u32, GRAPH_DEGREE>, community: u32) -> u32 {
    var count = 0u;
    for (var k = 0u; k < GRAPH_DEGREE; k++) { count += u32(around[k] == community); }
    return count;
}

// Proportional to the modularity that comes of joining two parts, which have some links between them.
fn graph_gain(between: u32, degree: u32, other_degree: u32) -> f32 {
    return f32(between) - f32(degree) * f32(other_degree) / f32(atomicLoad(&graph_sums[0].all_links[graph_epoch() % 2]));
}

// Falls from 1 to 0 by the given sweep.
fn graph_early(until: f32) -> f32 { return max(1 - f32(graph_sweep(4)) / until, 0); }

fn graph_best_move(node: u32) -> u32 {
    let around = graph_communities_around(node);
    let degree = graph_degree(around);
    let own = graph_nodes[node].community;
    var best = own;
    var most = graph_gain(graph_count(around, own), degree, atomicLoad(&graph_sums[own].degree) - degree);
    for (var k = 0u; k < GRAPH_DEGREE; k++) {
        if around[k] == GRAPH_NO_LINK || around[k] == own { continue; }
        let whim = 0.5 * graph_early(100) * random_f32(89, around[k] ^ (node * 77777)); // shakes nodes out of poor places
        let gain = graph_gain(graph_count(around, around[k]), degree, atomicLoad(&graph_sums[around[k]].degree)) + whim;
        best = select(best, around[k], gain > most);
        most = max(most, gain);
    }
    // Neighbours that always moved together could trade places for ever.
    return select(best, own, random_u32(90, node) % 4 == 0);
}

// Each link that leaves a community enters a race, which favours the neighbours that are small and well linked to it.
fn graph_entrant(node: u32, k: u32, community: u32) -> u32 {
    let time = -log(random_f32(91 + k, node) + 1e-7) * f32(atomicLoad(&graph_sums[community].degree));
    return (u32(clamp(0x4a8 - (bitcast<i32>(time) >> 20), 1, 255)) << 24) | community;
}

// What a node has to report in one sweep of a round of merging.
fn graph_merge_report(node: u32, phase: u32) -> vec2u {
    let own = graph_nodes[node].community;
    if phase == 3 {
        // A community joins one that stays, or of two that would join each other, the lower.
        let joins = atomicLoad(&graph_sums[own].joins) - 1;
        if joins == GRAPH_NO_LINK { return vec2(own, 0); }
        let further = atomicLoad(&graph_sums[joins].joins) - 1;
        return vec2(select(own, joins, further == GRAPH_NO_LINK || (further == own && joins < own)), 0);
    }
    let around = graph_communities_around(node);
    if phase == 0 {
        var drawn = 0u;
        for (var k = 0u; k < GRAPH_DEGREE; k++) {
            if around[k] != GRAPH_NO_LINK && around[k] != own { drawn = max(drawn, graph_entrant(node, k, around[k])); }
        }
        return vec2(own, drawn);
    }
    let suitor = atomicLoad(&graph_sums[own].suitor) & 0xffffff;
    if atomicLoad(&graph_sums[own].suitor) == 0 || graph_count(around, suitor) == 0 { return vec2(own, 0); }
    if phase == 1 { return vec2(own, graph_count(around, suitor)); }
    // Size counts against a community more at first, so that the closest join before the rest.
    let size = u32((1 + 2 * graph_early(80)) * f32(atomicLoad(&graph_sums[own].degree)));
    let gain = graph_gain(atomicLoad(&graph_sums[own].bond), size, atomicLoad(&graph_sums[suitor].degree));
    return vec2(own, select(0, suitor + 1, gain > 0));
}

fn graph_phase() -> u32 {
    return select(GRAPH_MOVING, (graph_sweep(4) - GRAPH_FIRST_MERGE) % 5, graph_sweep(4) >= GRAPH_FIRST_MERGE && graph_sweep(4) < GRAPH_LAST_MERGE);
}

// Gives each node's next community, and what it adds to a sum.
@compute @workgroup_size(64)
fn graph_choose(@builtin(global_invocation_id) id: vec3u) {
    let node = graph_node(id.x, 4);
    if node >= arrayLength(&graph_nodes) || graph_sweep(4) == 0 { return; }
    if graph_phase() != GRAPH_MOVING {
        graph_moves[id.x] = graph_merge_report(node, graph_phase());
    } else {
        graph_moves[id.x] = vec2(graph_best_move(node), 0);
    }
}

@compute @workgroup_size(64)
fn graph_commit(@builtin(global_invocation_id) id: vec3u) {
    let node = graph_node(id.x, 4);
    if node >= arrayLength(&graph_nodes) { return; }
    let sums = &graph_sums[node];
    if graph_sweep(4) == 0 {
        let degree = graph_degree(graph_links[node]);
        graph_nodes[node].community = node;
        atomicStore(&sums.degree, degree);
        if degree > 0 { atomicAdd(&graph_sums[0].all_links[graph_epoch() % 2], degree); }
        if node == 0 { atomicStore(&sums.all_links[(graph_epoch() + 1) % 2], 0); }
        return;
    }
    let own = graph_nodes[node].community;
    let report = graph_moves[id.x];
    if report.x != own {
        let degree = graph_degree(graph_links[node]);
        graph_nodes[node].community = report.x;
        atomicSub(&graph_sums[own].degree, degree);
        atomicAdd(&graph_sums[report.x].degree, degree);
    }
    // Each sum is cleared in a sweep that does not need it.
    switch graph_phase() {
        case 0: {
            atomicStore(&sums.joins, 0);
            if report.y != 0 { atomicMax(&graph_sums[own].suitor, report.y); }
        }
        case 1: { if report.y != 0 { atomicAdd(&graph_sums[own].bond, report.y); } }
        case 2: { if report.y != 0 { atomicMax(&graph_sums[own].joins, report.y); } }
        default: {
            atomicStore(&sums.suitor, 0);
            atomicStore(&sums.bond, 0);
        }
    }
}

// Thirty rounds of power iteration, in whole 65,536ths.
@compute @workgroup_size(64)
fn graph_spread(@builtin(global_invocation_id) id: vec3u) {
    let node = graph_node(id.x, 16);
    if node >= arrayLength(&graph_nodes) { return; }
    let turn = graph_sweep(16) % 2;
    let rank = select(0.15 + 0.85 * f32(atomicLoad(&graph_sums[node].inflow[turn])) / 65536, 1, graph_sweep(16) == 0);
    atomicStore(&graph_sums[node].inflow[turn], 0);
    graph_nodes[node].rank = rank;
    let links = graph_links[node];
    let share = u32(65536 * rank / f32(max(graph_degree(links), 1)) + 0.5);
    for (var k = 0u; k < GRAPH_DEGREE; k++) {
        if links[k] != GRAPH_NO_LINK { atomicAdd(&graph_sums[links[k]].inflow[1 - turn], share); }
    }
}
