// bench: workgroups 8192; values 2097152 floats; sums 8192 floats
@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;

var<workgroup> partial: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u) {
    partial[local] = values[id.x];
    workgroupBarrier();
    for (var half = 128u; half > 0; half /= 2) {
        if local < half { partial[local] += partial[local + half]; }
        workgroupBarrier();
    }
    if local == 0 { sums[group.x] = partial[0]; }
}
