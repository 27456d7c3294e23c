import grid3;
import random;

override n = 8000u;
override strength = 0.05;
override side = round(pow(f32(n), 1.0 / 3));
override across = u32(ceil(side / RADIUS));

const RADIUS = 2.0;

@group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
@group(0) @binding(1) var<storage, read_write> visited: array<u32>;
@group(0) @binding(2) var<storage, read_write> cells: array<u32>;
@group(0) @binding(3) var<storage, read_write> order: array<u32>;
@group(0) @binding(4) var<storage, read_write> binned: array<vec3f>;
@group(0) @binding(5) var<storage, read_write> starts: array<u32>;

fn space() -> Grid3 { return Grid3(vec3(-side / 2), RADIUS, vec3(across)); }

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { points[id.x] = side * (vec3(random_f32(0, id.x), random_f32(1, id.x), random_f32(2, id.x)) - 0.5); }
}

@compute @workgroup_size(64)
fn locate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { cells[id.x] = grid3_cell(space(), points[id.x]); }
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n { binned[id.x] = points[order[id.x]]; }
}

@compute @workgroup_size(64)
fn settle(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    let here = binned[id.x];
    var force = vec3f();
    var neighbours = 0.0;
    var candidates = 0u;
    for (var row = 0u; row < 9; row++) {
        let stretch = grid3_row(space(), &starts, here, row);
        candidates += stretch.y - stretch.x;
        for (var slot = stretch.x; slot < min(stretch.y, n); slot++) { // the min spares a check of each index
            let offset = binned[slot] - here;
            let square = dot(offset, offset);
            if square > 0 && square < RADIUS * RADIUS {
                let apart = sqrt(square);
                // The benchmark's constant is 3.141, not π.
                force += offset * (strength * sin(apart * (-2 * 3.141 / RADIUS)) / apart);
                neighbours += 1;
            }
        }
    }
    points[order[id.x]] = here + force / max(neighbours, 1);
    visited[order[id.x]] = candidates;
}
