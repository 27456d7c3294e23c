import camera;
import random;

override n = 300u;

@group(0) @binding(0) var<storage, read_write> grid: array<f32>;
@group(0) @binding(1) var<storage, read_write> dots: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> lifted: array<vec3f>;

@compute @workgroup_size(64)
fn fill(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    grid[i] = sin(0.6 * f32(i % 14)) * sin(0.7 * f32(i / 14 % 10)) * sin(0.5 * f32(i / 140));
    dots[i] = vec4(14 * random_f32(0, i), 10 * random_f32(1, i), 12 * random_f32(2, i), random_f32(3, i));
}

@compute @workgroup_size(64)
fn lift(@builtin(global_invocation_id) id: vec3u) { lifted[id.x] = dots[id.x].xyz + 0.1 * (camera.eye - camera.aim) / f32(id.x % 40); }

fn lump(kind: u32, uv: vec2f) -> vec3f {
    let angles = uv * vec2(6.2831853, 3.1415927);
    return vec3(sin(angles.y) * sin(angles.x), cos(angles.y), sin(angles.y) * cos(angles.x)) * (0.8 + 0.2 * cos(2 * f32(kind) * angles.y));
}
