// A connectome: each node links to its nearest neighbours, takes activation from them, and gives each link a wave.
import grid;
import random;

const LINK_RADIUS = 32.0;
const LINKS = 12u;
const LINK_CANDIDATES = 64u;
const NO_LINK = 0xffffffffu;

struct Node { place: vec3f, weight: f32 }

// A node's nearest neighbours. Of two that are equally far, the lower index comes first.
// `binned` has each place, with the bits of its node's index, in the order of the grid's list.
fn links_nearest(near: Near, binned: ptr<storage, array<vec4f>, read_write>, place: vec3f, i: u32) -> array<u32, LINKS> {
    var squares: array<f32, LINKS>;
    var others: array<u32, LINKS>;
    for (var rank = 0u; rank < LINKS; rank++) {
        squares[rank] = LINK_RADIUS * LINK_RADIUS;
        others[rank] = NO_LINK;
    }
    let phase = random_u32(4, i) % near.total;
    for (var j = 0u; j < min(near.total, LINK_CANDIDATES); j++) {
        let candidate = binned[near_sample(near, j, LINK_CANDIDATES, phase)];
        var square = dot(candidate.xyz - place, candidate.xyz - place);
        var other = bitcast<u32>(candidate.w);
        if !(square < LINK_RADIUS * LINK_RADIUS) || other == i { continue; }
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

// What a link brings to a node.
fn links_inflow(weight: f32, other_weight: f32, other_activation: f32) -> f32 { return 0.5 * (weight + other_weight) * other_activation; }

fn links_activation(earlier: f32, inflow: f32, stimulus: f32, dt: f32) -> f32 {
    return max(min(0.975 * earlier + 0.045 * min(1, 60 * dt) * inflow + stimulus, 4), -4);
}

// A place on the link from node i to node j at a time, a share u of the way along.
fn links_wave(a: Node, b: Node, i: u32, j: u32, t: f32, u: f32) -> vec3f {
    const PI = 3.141592653589793;
    let span = b.place - a.place;
    let d = length(span);
    let fire = 0.5 + 0.5 * sin(38 * t + 6 * (a.weight + b.weight) + 0.7 * f32(i));
    let retract = 0.25 + 0.75 * sin(16 * t + 0.55 * d + 0.3 * f32(i));
    let phase = 0.13 * a.place.x + 0.17 * b.place.z + 0.0007 * f32(i) + 0.0011 * f32(j);
    let amplitude = select(2.35, 0.22 * d, d < 11.25) * (0.26 + 0.74 * retract) * (0.55 + 0.45 * (1 - d / LINK_RADIUS)) * (0.85 + 0.35 * fire);
    let along = select(vec3f(), span / d, d > 1e-4);
    let level = length(along.xz);
    let side = select(vec3(1.0, 0, 0), vec3(-along.z / level, 0, along.x / level), level >= 1e-4);
    let up = cross(along, side);
    let swing = side * sin(2 * PI * u + 22 * t + phase) + up * (0.6 * cos(3 * PI * u + 17 * t + 1.3 * phase));
    return a.place + u * span + amplitude * sin(PI * u) * swing;
}
