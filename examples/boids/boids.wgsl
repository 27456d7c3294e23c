import grid;
import random;

override n = 5000u;
override side = 40.0;
override cohesion = 0.002;
override alignment = 0.08;
override separation = 0.0005;
override across = u32(ceil(side));

const SPEED = 0.08;

struct Bird { position: vec2f, velocity: vec2f }

@group(0) @binding(0) var<storage, read_write> birds: array<Bird>;
@group(0) @binding(1) var<storage, read_write> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> order: array<u32>;
@group(0) @binding(3) var<storage, read_write> binned: array<Bird>;
@group(0) @binding(4) var<storage, read_write> starts: array<u32>;

fn sky() -> Grid { return Grid(vec2(0), 1, vec2(across)); }

@compute @workgroup_size(64)
fn hatch(@builtin(global_invocation_id) id: vec3u) {
    let angle = 6.2831853 * random_f32(0, id.x);
    if id.x < n { birds[id.x] = Bird(side * vec2(random_f32(1, id.x), random_f32(2, id.x)), SPEED * vec2(cos(angle), sin(angle))); }
}

@compute @workgroup_size(64)
fn locate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { cells[id.x] = grid_cell(sky(), birds[id.x].position); }
}

// Birds read one another from this copy, so that none sees another's next step.
@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { binned[id.x] = birds[order[id.x]]; }
}

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let bird = binned[id.x];
    let near = grid_near(sky(), &starts, bird.position);
    var follow = vec2f();
    var avoid = vec2f();
    var seen = 0.0;
    for (var k = 0u; k < near.total; k++) {
        let other = binned[near_slot(near, k)];
        let offset = other.position - bird.position;
        let square = dot(offset, offset);
        if square > 0 && square < 1 {
            follow += cohesion * offset + alignment * (other.velocity - bird.velocity);
            avoid -= offset * ((1 - square) / (square + 0.01));
            seen += 1;
        }
    }
    let inward = clamp(bird.position, vec2(2), vec2(max(side - 2, 2))) - bird.position;
    let wish = bird.velocity + follow / max(seen, 1) + separation * avoid + 0.005 * inward;
    let velocity = wish * (SPEED / max(length(wish), 1e-9));
    birds[order[id.x]] = Bird(bird.position + velocity, velocity);
}
