import noise;

override size = 256u;
override diffusivity = 0.2;
override ambient = 0.0;

@group(0) @binding(0) var<storage, read_write> temperature: array<f32>;

struct Cell { temperature: f32 }

fn conduct(near: array<array<Cell, 3>, 3>) -> Cell {
    let here = near[1][1].temperature;
    let around = (near[1][0].temperature + near[1][2].temperature) + (near[0][1].temperature + near[2][1].temperature);
    return Cell(here + diffusivity * (around - 4 * here));
}

@compute @workgroup_size(64)
fn warm(@builtin(global_invocation_id) id: vec3u) {
    if id.x < size { temperature[id.y * size + id.x] = f32(noise_fractal(0, vec3(vec2f(id.xy) * 5 / f32(size), 0.5), 3) > 0); }
}
