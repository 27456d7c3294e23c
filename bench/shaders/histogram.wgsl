// bench: workgroups 8192; values 2097152 floats; counts 256 words
@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> bins: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    atomicStore(&bins[local], 0u);
    workgroupBarrier();
    atomicAdd(&bins[min(u32(values[id.x] * 256), 255u)], 1u);
    workgroupBarrier();
    atomicAdd(&counts[local], atomicLoad(&bins[local]));
}
