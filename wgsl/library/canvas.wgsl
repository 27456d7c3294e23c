// Plain drawing for a model's view passes. The model gets the buffer `canvas` and starts each frame black.

const CANVAS_SIDE = 768u;

// Bytes are red, green, blue and brightness. The brightest colour wins a pixel, whatever the order.
@group(0) @binding(99) var<storage, read_write> canvas: array<atomic<u32>>;

fn canvas_pixel(pixel: vec2u, colour: vec3f) {
    if all(pixel < vec2(CANVAS_SIDE)) {
        let brightness = dot(colour, vec3(0.3, 0.6, 0.1));
        atomicMax(&canvas[pixel.y * CANVAS_SIDE + pixel.x], pack4x8unorm(vec4(colour, brightness)));
    }
}

// A disc at a place in the unit square, with a radius in pixels.
fn canvas_dot(place: vec2f, radius: f32, colour: vec3f) {
    let centre = clamp(place, vec2(-1), vec2(2)) * f32(CANVAS_SIDE);
    let reach = i32(ceil(min(radius, 32.0)));
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let pixel = vec2i(centre) + vec2(x, y);
            let cover = saturate(radius + 0.5 - distance(vec2f(pixel) + 0.5, centre));
            canvas_pixel(vec2u(pixel), colour * cover);
        }
    }
}

// A line between two places in the unit square.
fn canvas_line(start: vec2f, end: vec2f, colour: vec3f) {
    let span = abs(end - start) * f32(CANVAS_SIDE);
    let pixels = ceil(clamp(max(span.x, span.y), 1.0, f32(CANVAS_SIDE)));
    for (var i = 0.0; i < pixels; i += 1.0) {
        canvas_pixel(vec2u(vec2i(floor(mix(start, end, i / pixels) * f32(CANVAS_SIDE)))), colour);
    }
}

// A colour wheel, once round from 0 to 1.
fn canvas_hue(hue: f32) -> vec3f { return 0.5 + 0.5 * cos(6.2831853 * (hue + vec3(0.0, 0.33, 0.67))); }

// Dark blue at 0, through teal, to pale yellow at 1.
fn canvas_ramp(level: f32) -> vec3f {
    let cool = mix(vec3(0.03, 0.04, 0.1), vec3(0.1, 0.5, 0.65), saturate(2 * level));
    return mix(cool, vec3(1.0, 0.92, 0.6), saturate(2 * level - 1));
}

@compute @workgroup_size(64)
fn canvas_clear(@builtin(global_invocation_id) id: vec3u) { atomicStore(&canvas[id.x], 0); }
