// One digit of a stable radix sort. Each invocation owns a chunk of the keys; a scan of the counts,
// which are kept digit by digit, tells it where each of its keys goes.

const CHUNK = 64u;
const DIGITS = 16u;
override shift: u32;

@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> sorted_values: array<u32>;
@group(0) @binding(4) var<storage, read_write> counts: array<u32>;

fn chunks() -> u32 { return arrayLength(&counts) / DIGITS; }
fn chunk_end(chunk: u32) -> u32 { return min((chunk + 1) * CHUNK, arrayLength(&keys)); }

// Sixteen counters of a byte each, which stay in registers.
fn one_hot(key: u32) -> vec4u {
    let digit = (key >> shift) % DIGITS;
    return select(vec4u(), vec4(1u << (8 * (digit % 4))), vec4(digit / 4) == vec4(0, 1, 2, 3));
}

fn counter(counters: vec4u, digit: u32) -> u32 {
    let pair = select(counters.xy, counters.zw, digit >= 8);
    return (select(pair.x, pair.y, (digit & 4) != 0) >> (8 * (digit % 4))) & 255;
}

@compute @workgroup_size(64)
fn count_digits(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= chunks() { return; }
    var counters = vec4u();
    for (var i = id.x * CHUNK; i < chunk_end(id.x); i++) {
        counters += one_hot(keys[i]);
    }
    for (var digit = 0u; digit < DIGITS; digit++) {
        counts[digit * chunks() + id.x] = counter(counters, digit);
    }
}

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= chunks() { return; }
    var counters = vec4u();
    for (var i = id.x * CHUNK; i < chunk_end(id.x); i++) {
        let key = keys[i];
        let digit = (key >> shift) % DIGITS;
        let place = counts[digit * chunks() + id.x] + counter(counters, digit);
        counters += one_hot(key);
        sorted_keys[place] = key;
        sorted_values[place] = values[i];
    }
}

@compute @workgroup_size(64)
fn copy_back(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&keys) { return; }
    sorted_keys[id.x] = keys[id.x];
    sorted_values[id.x] = values[id.x];
}
