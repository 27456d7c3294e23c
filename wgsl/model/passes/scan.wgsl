// One level of an exclusive prefix sum. Each invocation owns a chunk, and the chunks' sums are scanned in turn.

const CHUNK = 16u;

@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(64)
fn sum_chunks(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&sums) { return; }
    var sum = 0u;
    for (var i = id.x * CHUNK; i < min((id.x + 1) * CHUNK, arrayLength(&values)); i++) {
        sum += values[i];
    }
    sums[id.x] = sum;
}

@compute @workgroup_size(64)
fn scan_chunks(@builtin(global_invocation_id) id: vec3u) {
    if id.x * CHUNK >= arrayLength(&values) { return; }
    var sum = 0u;
    if id.x > 0 { sum = sums[id.x]; }
    for (var i = id.x * CHUNK; i < min((id.x + 1) * CHUNK, arrayLength(&values)); i++) {
        let value = values[i];
        values[i] = sum;
        sum += value;
    }
}
