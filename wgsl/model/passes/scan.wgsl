// One level of an exclusive prefix sum. The tiles' sums are scanned in turn.

const WIDTH = 256u;
const LONGEST_RUN = 8u;

@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

var<workgroup> staged: array<u32, tile_size>;

// The sums of a run's first elements. Only the list's last run can be short.
fn running_sums(first: u32) -> array<u32, LONGEST_RUN + 1> {
    var before: array<u32, LONGEST_RUN + 1>;
    if first + run <= elements {
        for (var k = 0u; k < run; k++) { before[k + 1] = before[k] + values[first + k]; }
    } else if first < elements {
        for (var k = 0u; k < elements % run; k++) { before[k + 1] = before[k] + values[first + k]; }
        before[run] = before[elements % run];
    }
    return before;
}

@compute @workgroup_size(WIDTH)
fn sum_tiles(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) lane: u32) {
    let sum = sum_before(lane, running_sums((tile.x * WIDTH + lane) * run)[run]).y;
    if lane == 0 { sums[tile.x] = sum; }
}

@compute @workgroup_size(WIDTH)
fn scan_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = tiles - 1 - group.x; // the last tiles are still in the cache
    let first = (tile * WIDTH + lane) * run;
    var before = running_sums(first);
    let start = select(0, sums[tile], tiles > 1) + sum_before(lane, before[run]).x;
    for (var k = 0u; k < run; k++) { before[k] += start; }
    if elements % run != 0 {
        // Such a list cannot be stored as vectors, and single words are slow unless neighbours store neighbouring ones.
        for (var k = 0u; k < run; k++) { staged[lane * run + k] = before[k]; }
        workgroupBarrier();
        for (var k = 0u; k < run; k++) {
            let place = k * WIDTH + lane;
            if tile * tile_size + place < elements { values[tile * tile_size + place] = staged[place]; }
        }
    } else if first < elements {
        for (var k = 0u; k < run; k++) { values[first + k] = before[k]; }
    }
}
