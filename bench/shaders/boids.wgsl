// bench: workgroups 64; birds 16384 floats; next 16384 floats
struct Bird { position: vec2f, velocity: vec2f }

@group(0) @binding(0) var<storage, read> birds: array<Bird>;
@group(0) @binding(1) var<storage, read_write> next: array<Bird>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let bird = birds[id.x];
    var centre = vec2f();
    var heading = vec2f();
    var away = vec2f();
    var seen = 0u;
    for (var j = 0u; j < arrayLength(&birds); j++) {
        if j == id.x { continue; }
        let other = birds[j];
        let apart = distance(other.position, bird.position);
        if apart < 0.1 {
            centre += other.position;
            heading += other.velocity;
            seen++;
        }
        if apart < 0.025 { away -= other.position - bird.position; }
    }
    var velocity = bird.velocity + 0.05 * away;
    if seen > 0 { velocity += 0.02 * (centre / f32(seen) - bird.position) + 0.005 * heading / f32(seen); }
    velocity = normalize(velocity) * clamp(length(velocity), 0, 0.1);
    next[id.x] = Bird(fract(bird.position + 0.04 * velocity), velocity);
}
