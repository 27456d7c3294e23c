// The default scene: fixed random rows and the box ±1, with nominal inputs that swing.
import random;

fn fixed_chance(stream: u32, i: u32) -> f32 { return random_fraction(random_u32_at(stream, i, 0)); }

@compute @workgroup_size(64)
fn pose_rows(@builtin(global_invocation_id) id: vec3u) {
    if id.x < n * m * k { a[id.x] = 2 * fixed_chance(0, id.x) - 1; }
    if id.x < n * m { b[id.x] = fixed_chance(1, id.x) - 0.15; }
}

@compute @workgroup_size(64)
fn pose_inputs(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= n * k { return; }
    nominal[id.x] = 1.6 * fixed_chance(2, id.x) * sin(0.02 * f32(clock_step()) + 6.2831853 * fixed_chance(3, id.x));
    lo[id.x] = -1;
    hi[id.x] = 1;
}

fn answer(i: u32) -> vec2f { return vec2(u[i * k], u[i * k + min(1, k - 1)]); }
fn wish(i: u32) -> vec2f { return vec2(nominal[i * k], nominal[i * k + min(1, k - 1)]); }
fn status_colour(i: u32) -> vec3f { return array(vec3(0.3, 0.9, 0.5), vec3(0.35, 0.6, 1.0), vec3(1.0, 0.35, 0.3), vec3(0.6))[status[i]]; }
