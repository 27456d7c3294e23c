// Smooth gradient noise, after Perlin (2002). It depends on the seed, a stream and the place, but not on the step.
import random;

// The slope at a lattice point is towards one of the twelve edges of a cube.
fn noise_slope(key: u32, corner: vec3i, offset: vec3f) -> f32 {
    let bits = random_mix(random_mix(random_mix(key + u32(corner.x)) + u32(corner.y)) + u32(corner.z));
    let signed = select(offset, -offset, (vec3(bits) & vec3(1, 2, 4)) != vec3(0));
    return dot(signed, vec3f(vec3(((bits >> 8) * 3) >> 24) != vec3(0, 1, 2)));
}

// Within ±1, with features about 1 across, and 0 at whole coordinates.
fn noise_3d(stream: u32, place: vec3f) -> f32 {
    let key = random_u32_at(stream, 0, 0);
    let t = place - floor(place);
    let ease = t * t * t * (t * (6 * t - 15) + 10);
    var sum = 0.0;
    for (var corner = 0u; corner < 8; corner++) {
        let far = (vec3(corner) & vec3(1, 2, 4)) != vec3(0);
        let weight = select(1 - ease, ease, far);
        sum += weight.x * weight.y * weight.z * noise_slope(key, vec3i(floor(place)) + vec3i(far), t - vec3f(far));
    }
    return 0.96 * sum;
}

fn noise_2d(stream: u32, place: vec2f) -> f32 { return noise_3d(stream, vec3(place, 0)); }

// Octaves of noise, each twice as fine and half as strong as the last. Within ±1.
fn noise_fractal(stream: u32, place: vec3f, octaves: u32) -> f32 {
    var sum = 0.0;
    var scale = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += noise_3d(stream + (octave << 24), place * scale) / scale;
        scale *= 2;
    }
    return 0.5 * sum;
}
