// Each pixel's light: the opaque marks or the sky, then the volume, then the translucent marks.

override has_sky = false;

@group(0) @binding(17) var<storage, read_write> scene: array<u32>;

fn given_sky(ray: vec3f) -> vec3f { return vec3f(); }

fn backdrop(pixel: vec2u) -> vec3f {
    if !has_sky { return mood.background; }
    return given_sky(normalize(frame.ray_step * vec3(vec2f(pixel) + 0.5, 1))) + (dither(pixel) - 0.5) / 255;
}

@compute @workgroup_size(64)
fn shade_pixels(@builtin(global_invocation_id) id: vec3u) {
    if is_beyond_frame(id.x) { return; }
    let p = pixel_of(id.x);
    let held = nearest_opaque(p);
    var colours = held.colours;
    let empty = held.nearness == vec4(0);
    if any(empty) { colours = select(colours, vec4(pack(backdrop(p.at))), empty); }
    var light = vec3f();
    for (var i = 0; i < 4; i++) { light += unpack(colours[i]) * unpack(colours[i]); }
    light *= 0.25;
    let surface = min(held.nearness.x, held.nearness.z);
    if has_volume { light = through_volume(p.at, light, select(depth_at(surface), 3e38, surface == 0)); }
    if has_dots || has_lines { light = through_veils(p, light, surface); }
    if all(p.at < frame.size) { scene[p.at.y * frame.size.x + p.at.x] = pack(sqrt(light)); }
}
