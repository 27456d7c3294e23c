// Nodes that drift in a flat box, with their links.
import links;

override n = 1000u;
override extent = 16 * sqrt(f32(n));
override dt = 1.0 / 60;
override drift = 1.0;
override drive = 0.5;

// The grid covers at least ±1088, so that loaded nodes of the world's arena fall inside it.
override cells_across = 2 * max(34, u32(ceil(extent / (2 * LINK_RADIUS))));

// The five points that cut a link into six segments.
alias Wave = array<array<f32, 3>, 5>;

@group(0) @binding(0) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(1) var<storage, read_write> activation: array<f32>;
@group(0) @binding(2) var<storage, read_write> links: array<u32>; // nearest first
@group(0) @binding(3) var<storage, read_write> waves: array<Wave>;
@group(0) @binding(4) var<storage, read_write> earlier: array<f32>;
@group(0) @binding(5) var<storage, read_write> cells: array<u32>;
@group(0) @binding(6) var<storage, read_write> order: array<u32>;
@group(0) @binding(7) var<storage, read_write> binned: array<vec4f>; // a place, and the bits of its node's index
@group(0) @binding(8) var<storage, read_write> starts: array<u32>;

fn arena() -> Grid { return Grid(vec2(-0.5 * LINK_RADIUS * f32(cells_across)), LINK_RADIUS, vec2(cells_across)); }

fn random_offset(i: u32) -> vec3f { return vec3(random_f32(0, i), random_f32(1, i), random_f32(2, i)) - 0.5; }

fn room() -> vec3f { return vec3(extent, 24, extent); }

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { nodes[id.x] = Node(room() * random_offset(id.x), random_f32(3, id.x)); }
}

@compute @workgroup_size(64)
fn unlink(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n * LINKS { links[id.x] = NO_LINK; }
}

@compute @workgroup_size(64)
fn wander(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let node = nodes[id.x];
    nodes[id.x] = Node(clamp(node.place + drift * random_offset(id.x), -0.5 * room(), 0.5 * room()), node.weight);
}

@compute @workgroup_size(64)
fn locate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    cells[id.x] = grid_cell(arena(), nodes[id.x].place.xz);
    earlier[id.x] = activation[id.x];
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { binned[id.x] = vec4(nodes[order[id.x]].place, bitcast<f32>(order[id.x])); }
}

// Every node reads the activations of the step before, so their order does not matter.
@compute @workgroup_size(64)
fn link(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let i = order[id.x];
    let node = nodes[i];
    let others = links_nearest(grid_near(arena(), &starts, node.place.xz), &binned, node.place, i);
    var inflow = 0.0;
    for (var rank = 0u; rank < LINKS; rank++) {
        let other = others[rank];
        if other != NO_LINK { inflow += links_inflow(node.weight, nodes[other].weight, earlier[other]); }
    }
    for (var rank = 0u; rank < LINKS; rank++) {
        links[i * LINKS + rank] = others[rank];
    }
    activation[i] = links_activation(earlier[i], inflow, drive * (random_f32(5, i) - 0.5), dt);
}

fn wave_between(i: u32, j: u32) -> Wave {
    var points: Wave;
    for (var point = 0; point < 5; point++) {
        let place = links_wave(nodes[i], nodes[j], i, j, f32(clock_step()) * dt, f32(point + 1) / 6);
        points[point] = array(place.x, place.y, place.z);
    }
    return points;
}

@compute @workgroup_size(32)
fn wave(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n * LINKS { return; }
    var points: Wave;
    if links[id.x] != NO_LINK { points = wave_between(id.x / LINKS, links[id.x]); }
    waves[id.x] = points;
}

// One end of one of the six segments of a link.
fn segment_end(segment: u32, end: u32) -> vec3f {
    let link = segment / 6;
    let point = segment % 6 + end;
    if point % 6 == 0 { return nodes[select(link / LINKS, links[link], point == 6)].place; }
    return vec3(waves[link][point - 1][0], waves[link][point - 1][1], waves[link][point - 1][2]);
}
