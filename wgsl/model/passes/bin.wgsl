// Counts the points of each cell. A scan of the counts and a sort by cell complete the neighbour list.

@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> order: array<u32>;
@group(0) @binding(2) var<storage, read_write> starts: array<atomic<u32>>;

@compute @workgroup_size(64)
fn clear_counts(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&starts) { atomicStore(&starts[id.x], 0); }
}

@compute @workgroup_size(64)
fn count_points(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&cells) { return; }
    // The last entry of starts is no cell: points sent there come last, and are nobody's neighbours.
    let cell = min(cells[id.x], arrayLength(&starts) - 1);
    cells[id.x] = cell;
    order[id.x] = id.x;
    atomicAdd(&starts[cell], 1);
}
