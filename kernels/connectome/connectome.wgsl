// Each node links to its nearest neighbours, takes activation from them, and gives each link a wave.
import grid;
import random;

override n = 1000u;
override extent = 16 * sqrt(f32(n));
override dt = 1.0 / 60;
override drift = 1.0;
override drive = 0.5;

const RADIUS = 32.0;
const LINKS = 12u;
const CANDIDATES = 64u;
const NO_LINK = 0xffffffffu;
const PI = 3.141592653589793;

// The grid covers at least ±1088, so that loaded nodes of the world's arena fall inside it.
override cells_across = 2 * max(34, u32(ceil(extent / (2 * RADIUS))));

struct Node { place: vec3f, weight: f32 }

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

fn arena() -> Grid { return Grid(vec2(-0.5 * RADIUS * f32(cells_across)), RADIUS, vec2(cells_across)); }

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

// A node's nearest neighbours. Of two that are equally far, the lower index comes first.
fn nearest(place: vec3f, i: u32) -> array<u32, LINKS> {
    var squares: array<f32, LINKS>;
    var others: array<u32, LINKS>;
    for (var rank = 0u; rank < LINKS; rank++) {
        squares[rank] = RADIUS * RADIUS;
        others[rank] = NO_LINK;
    }
    let near = grid_near(arena(), &starts, place.xz);
    let phase = random_u32(4, i) % near.total;
    for (var j = 0u; j < min(near.total, CANDIDATES); j++) {
        let candidate = binned[near_sample(near, j, CANDIDATES, phase)];
        var square = dot(candidate.xyz - place, candidate.xyz - place);
        var other = bitcast<u32>(candidate.w);
        if !(square < RADIUS * RADIUS) || other == i { continue; }
        for (var rank = 0u; rank < LINKS; rank++) {
            let held = vec2(bitcast<u32>(squares[rank]), others[rank]);
            if square < squares[rank] || (square == squares[rank] && other < held.y) {
                squares[rank] = square;
                others[rank] = other;
                square = bitcast<f32>(held.x);
                other = held.y;
            }
        }
    }
    return others;
}

// Every node reads the activations of the step before, so their order does not matter.
@compute @workgroup_size(64)
fn link(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let i = order[id.x];
    let node = nodes[i];
    let others = nearest(node.place, i);
    var inflow = 0.0;
    for (var rank = 0u; rank < LINKS; rank++) {
        let other = others[rank];
        if other != NO_LINK { inflow += 0.5 * (node.weight + nodes[other].weight) * earlier[other]; }
    }
    for (var rank = 0u; rank < LINKS; rank++) {
        links[i * LINKS + rank] = others[rank];
    }
    let level = 0.975 * earlier[i] + 0.045 * min(1, 60 * dt) * inflow + drive * (random_f32(5, i) - 0.5);
    activation[i] = max(min(level, 4), -4);
}

fn wave_between(i: u32, j: u32) -> Wave {
    let a = nodes[i];
    let b = nodes[j];
    let t = f32(clock_step()) * dt;
    let span = b.place - a.place;
    let d = length(span);
    let fire = 0.5 + 0.5 * sin(38 * t + 6 * (a.weight + b.weight) + 0.7 * f32(i));
    let retract = 0.25 + 0.75 * sin(16 * t + 0.55 * d + 0.3 * f32(i));
    let phase = 0.13 * a.place.x + 0.17 * b.place.z + 0.0007 * f32(i) + 0.0011 * f32(j);
    let amplitude = select(2.35, 0.22 * d, d < 11.25) * (0.26 + 0.74 * retract) * (0.55 + 0.45 * (1 - d / RADIUS)) * (0.85 + 0.35 * fire);
    let along = select(vec3f(), span / d, d > 1e-4);
    let level = length(along.xz);
    let side = select(vec3(1.0, 0, 0), vec3(-along.z / level, 0, along.x / level), level >= 1e-4);
    let up = cross(along, side);
    var points: Wave;
    for (var point = 0; point < 5; point++) {
        let u = f32(point + 1) / 6;
        let swing = side * sin(2 * PI * u + 22 * t + phase) + up * (0.6 * cos(3 * PI * u + 17 * t + 1.3 * phase));
        let place = a.place + u * span + amplitude * sin(PI * u) * swing;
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
