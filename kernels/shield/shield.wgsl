// A batch of problems for the library's solver.
import shield;

override n = 4096u;
override m = 8u;
override k = 4u;
override shield_m = m;
override shield_k = k;

@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> nominal: array<f32>;
@group(0) @binding(3) var<storage, read_write> lo: array<f32>;
@group(0) @binding(4) var<storage, read_write> hi: array<f32>;
@group(0) @binding(5) var<storage, read_write> u: array<f32>;
@group(0) @binding(6) var<storage, read_write> status: array<u32>;

@compute @workgroup_size(32)
fn solve(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n { return; }
    for (var j = 0u; j < m; j++) {
        var normal: ShieldVector;
        for (var d = 0u; d < k; d++) { normal[d] = a[(id.x * m + j) * k + d]; }
        shield_set_row(j, normal, b[id.x * m + j]);
    }
    var wish: ShieldVector;
    for (var d = 0u; d < k; d++) {
        wish[d] = nominal[id.x * k + d];
        shield_set_bounds(d, lo[id.x * k + d], hi[id.x * k + d]);
    }
    let answer = shield_solve(wish);
    for (var d = 0u; d < k; d++) { u[id.x * k + d] = answer.u[d]; }
    status[id.x] = answer.status;
}
