override n = 16777216u;

@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(256)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    var x = id.x * 2654435761;
    x = (x ^ (x >> 15)) * 2246822519;
    keys[id.x] = x ^ (x >> 13);
    values[id.x] = id.x;
}
