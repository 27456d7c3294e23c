// Layers of points and lines, and what meshes share with them.

override elements = 1u; // that are drawn
override stride = 1u;   // between them, in a layer that has too many
override place_width = 3u;
override size_width = 0u;
override has_vitals = false;
override line_parts = 1u;

fn given_place(i: u32) -> vec3f { return box_edge(i, 0); }
fn given_to(i: u32) -> vec3f { return box_edge(i, 1); }
fn given_show(i: u32) -> f32 { return 1; }
fn given_size(i: u32) -> vec3f { return vec3(frame.layers[layer].size); }
fn given_opacity(i: u32) -> f32 { return 1; }
fn given_glow(i: u32) -> f32 { return 0; }
fn given_vitals(i: u32) -> array<vec4f, 3> { return array<vec4f, 3>(); }

// One end of one of the twelve edges of a layer's box.
fn box_edge(i: u32, end: f32) -> vec3f {
    let l = frame.layers[layer];
    let corner = vec3(end, f32(i & 1), f32((i >> 1) & 1));
    return l.origin + mat3x3(l.across, l.down, l.rise) * select(select(corner, corner.zxy, i >= 4), corner.yzx, i >= 8);
}

fn lifted(given: vec3f, width: u32) -> vec3f { return select(given, vec3(given.x, 0, frame.flat_sign * given.y), width == 2); }

fn is_finite(place: vec3f) -> bool { return all(abs(place) <= vec3(3e38)); }

fn hue(turns: f32) -> vec3f { return 0.5 + 0.5 * cos(6.2831853 * (turns + vec3(0.0, 0.33, 0.67))); }

// Lineage gives the hue, wealth and age the brightness, firing a glow and a throb, and defection a red cast.
fn with_vitals(look: Look, v: array<vec4f, 3>) -> Look {
    let lineage = select(look.colour, 0.12 + 0.88 * hue(v[2].x + 0.12 * v[2].y), colour_width == 0);
    let vigour = (0.55 + 0.45 * v[0].x) * (1 - 0.4 * v[0].y * v[0].y);
    let throb = 1 + 0.16 * v[0].z * (abs(2 * v[1].w - 1) - 0.5);
    let glow = min(0.28 * (v[0].z + v[1].y * v[0].w), 0.55);
    return Look(vigour * mix(lineage, vec3(1.0, 0.2, 0.15), 0.18 * v[1].x), look.opacity, look.glow + glow, look.size * throb * select(1, 0.4 + 1.6 * v[2].w, size_width == 0));
}

fn look_of(i: u32) -> Look {
    let colour = given_colour(i);
    let size = given_size(i);
    var look = Look(colour_from(colour), given_opacity(i) * select(1, colour.a, colour_width == 4), given_glow(i), select(size, size.xxx, size_width == 1));
    if has_vitals { look = with_vitals(look, given_vitals(i)); }
    return Look(clamp(look.colour, vec3(0), vec3(4)), saturate(look.opacity), clamp(look.glow, 0, 16), look.size);
}

@compute @workgroup_size(64)
fn mark_points(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= elements { return; }
    forget(first_mark + id.x);
    let i = id.x * stride;
    if given_show(i) == 0 { return; }
    let place = lifted(given_place(i), place_width);
    if is_finite(place) { put_point(first_mark + id.x, project(place), look_of(i)); }
}

@compute @workgroup_size(64)
fn mark_lines(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= elements * line_parts { return; }
    forget(first_mark + id.x);
    let i = id.x % elements * stride;
    if given_show(i) == 0 { return; }
    let start = lifted(given_place(i), place_width);
    let end = lifted(given_to(i), place_width);
    if is_finite(start + end) { put_line(first_mark + id.x, project(start), project(end), look_of(i), id.x / elements, line_parts); }
}
