override size = 256u;
override viscosity = 0.003;
override speed = 0.08;
override sharpness = 10.0;
override wobble = 0.05;

// A buffer for each direction of travel. Direction q is (q % 3 - 1, q / 3 - 1).
@group(0) @binding(0) var<storage, read_write> nw: array<f32>;
@group(0) @binding(1) var<storage, read_write> n: array<f32>;
@group(0) @binding(2) var<storage, read_write> ne: array<f32>;
@group(0) @binding(3) var<storage, read_write> w: array<f32>;
@group(0) @binding(4) var<storage, read_write> rest: array<f32>;
@group(0) @binding(5) var<storage, read_write> e: array<f32>;
@group(0) @binding(6) var<storage, read_write> sw: array<f32>;
@group(0) @binding(7) var<storage, read_write> s: array<f32>;
@group(0) @binding(8) var<storage, read_write> se: array<f32>;

struct Cell { nw: f32, n: f32, ne: f32, w: f32, rest: f32, e: f32, sw: f32, s: f32, se: f32 }

fn direction(q: i32) -> vec2f { return vec2f(vec2(q % 3, q / 3) - 1); }

// The velocity, then the density.
fn moments(f: array<f32, 9>) -> vec3f {
    var sum = vec3f();
    for (var q = 0; q < 9; q++) { sum += f[q] * vec3(direction(q), 1); }
    return vec3(sum.xy / sum.z, sum.z);
}

fn equilibrium(m: vec3f) -> array<f32, 9> {
    var f = array(1.0, 4, 1, 4, 16, 4, 1, 4, 1);
    for (var q = 0; q < 9; q++) {
        let along = 3 * dot(direction(q), m.xy);
        f[q] = f[q] * (m.z / 36) * (1 - 1.5 * dot(m.xy, m.xy) + along + 0.5 * along * along);
    }
    return f;
}

// Each population arrives from the opposite side, then relaxes towards equilibrium.
fn flow(c: array<array<Cell, 3>, 3>) -> Cell {
    var f = array(c[2][2].nw, c[2][1].n, c[2][0].ne, c[1][2].w, c[1][1].rest, c[1][0].e, c[0][2].sw, c[0][1].s, c[0][0].se);
    let settled = equilibrium(moments(f));
    for (var q = 0; q < 9; q++) { f[q] += (settled[q] - f[q]) * (1 / (3 * viscosity + 0.5)); }
    return Cell(f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8]);
}

fn moments_at(i: u32) -> vec3f { return moments(array(nw[i], n[i], ne[i], w[i], rest[i], e[i], sw[i], s[i], se[i])); }
fn density(i: u32) -> f32 { return moments_at(i).z; }
fn kinetic_energy(i: u32) -> f32 { return 0.5 * density(i) * dot(moments_at(i).xy, moments_at(i).xy); }

@compute @workgroup_size(64)
fn shear(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= size { return; }
    let wave = sin(6.2831853 * (vec2f(id.xy) / f32(size) + 0.25));
    let f = equilibrium(vec3(speed * tanh(sharpness * wave.y) / tanh(sharpness), speed * wobble * wave.x, 1));
    let i = id.y * size + id.x;
    nw[i] = f[0]; n[i] = f[1]; ne[i] = f[2];
    w[i] = f[3]; rest[i] = f[4]; e[i] = f[5];
    sw[i] = f[6]; s[i] = f[7]; se[i] = f[8];
}

fn vorticity(i: u32) -> f32 {
    let here = moments_at(i);
    let right = moments_at(i / size * size + (i + 1) % size);
    let below = moments_at((i + size) % (size * size));
    return (right.y - here.y) - (below.x - here.x);
}
