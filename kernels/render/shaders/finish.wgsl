// From light to the bytes of the frame.

override has_bloom = false;
// Without tone mapping, a field has exactly the colours of its bar.
override has_tone = false;

@group(0) @binding(24) var<storage, read_write> canvas: array<u32>;

// Leaves all but the brightest colours alone, and bends those towards white.
fn toned(light: vec3f) -> vec3f {
    const KNEE = 0.7;
    let peak = max(max(light.r, light.g), max(light.b, KNEE));
    let bent = KNEE + (1 - KNEE) * (peak - KNEE) / (peak + (1 - 2 * KNEE));
    let excess = 0.25 * (peak - bent);
    return mix(light * (bent / peak), vec3(bent), excess / (1 + excess));
}

@compute @workgroup_size(64)
fn finish_pixels(@builtin(global_invocation_id) id: vec3u) {
    if is_beyond_frame(id.x) { return; }
    let p = pixel_of(id.x);
    let i = p.at.y * frame.size.x + p.at.x;
    var colour = unpack(scene[i]);
    if has_tone {
        var light = colour * colour;
        if has_bloom { light += enlarged(&glare, 4, vec2i(p.at)); }
        colour = sqrt(toned(light * mood.exposure));
    }
    let bytes = whole(vec4(saturate(under_overlay(p, colour)) * 255, 0));
    if all(p.at < frame.size) { canvas[i] = bytes.r | (bytes.g << 8) | (bytes.b << 16) | 0xff000000; }
}
