// The nearest opaque mark at four places in a pixel.

const SAMPLE_X = vec4(-0.125, 0.375, 0.125, -0.375);
const SAMPLE_Y = vec4(-0.375, -0.125, 0.375, 0.125);

// The kinds of mark that the view has at all.
override has_triangles = true;
override has_textures = true;
override has_balls = true;
override has_fog = true;

struct Samples { nearness: vec4f, slots: vec4u, colours: vec4u }

fn linear_at(f: vec3f, at: vec2f) -> f32 { return f.x * at.x + f.y * at.y + f.z; }
fn offsets_of(f: vec3f) -> vec4f { return f.x * SAMPLE_X + f.y * SAMPLE_Y; }
fn edges_at(mark: Mark, at: vec2f) -> vec3f { return vec3(linear_at(mark.a.xyz, at), linear_at(mark.b.xyz, at), linear_at(mark.c.xyz, at)); }
fn plane_of(mark: Mark) -> vec3f { return vec3(mark.a.w, mark.b.w, mark.c.w); }

fn inside_triangle(mark: Mark, edges: vec3f) -> vec4<bool> {
    return (offsets_of(mark.a.xyz) <= vec4(edges.x)) & (offsets_of(mark.b.xyz) <= vec4(edges.y)) & (offsets_of(mark.c.xyz) <= vec4(edges.z));
}

fn corner_weights(edges: vec3f) -> vec3f {
    let inward = select(vec3(1e-30), edges, edges > vec3(0));
    return inward * (1 / (inward.x + inward.y + inward.z));
}

fn triangle_colour(mark: Mark, edges: vec3f) -> vec3f {
    if has_textures && (!has_triangles || kind_of(mark) == TEXTURED) {
        return texture_colour(layer_of(mark), texture_share(mark, edges * (1 / (edges.x + edges.y + edges.z))));
    }
    return mat3x3(unpack(mark.paint.x), unpack(mark.paint.y), unpack(mark.paint.z)) * corner_weights(edges);
}

fn ball_normal(mark: Mark, at: vec2f) -> vec3f {
    let across = (at - mark.a.xy) * (1 / mark.a.z);
    return vec3(across, sqrt(max(1 - dot(across, across), 0)));
}

fn winners(held: Samples, nearness: vec4f, slot: u32) -> vec4<bool> {
    return (nearness > held.nearness) | ((nearness == held.nearness) & (vec4(slot) < held.slots));
}

fn with_mark(held: Samples, won: vec4<bool>, nearness: vec4f, slot: u32, colour: vec3f) -> Samples {
    var seen = colour;
    if has_fog { seen = mix(mood.background, colour, clarity(0.5 * (nearness.x + nearness.z))); }
    return Samples(select(held.nearness, nearness, won), select(held.slots, vec4(slot), won), select(held.colours, vec4(pack(seen)), won));
}

fn nearest_opaque(p: Pixel) -> Samples {
    var held: Samples;
    for (var level = 0u; has_levels(OPAQUE, level); level++) {
        let list = list_at(p, OPAQUE, level);
        for (var k = list.x; k < list.y; k++) {
            let slot = entries[k];
            let box = corners(boxes[slot]);
            if is_near(p, box) {
                let at = within_box(p, box);
                let mark = marks[slot];
                if has_balls && (!(has_triangles || has_textures) || kind_of(mark) == BALL) {
                    let x = at.x - mark.a.x - SAMPLE_X;
                    let y = at.y - mark.a.y - SAMPLE_Y;
                    let normal = ball_normal(mark, at);
                    let nearness = vec4(mark.a.w + mark.c.y * normal.z);
                    let won = (x * x + y * y <= vec4(mark.a.z * mark.a.z)) & winners(held, nearness, slot);
                    if any(won) { held = with_mark(held, won, nearness, slot, lit(mark.b.rgb, normal) + mark.c.x * mark.b.rgb); }
                } else {
                    let edges = edges_at(mark, at);
                    let inside = inside_triangle(mark, edges);
                    if any(inside) {
                        let nearness = linear_at(plane_of(mark), at) - offsets_of(plane_of(mark));
                        let won = inside & winners(held, nearness, slot);
                        if any(won) { held = with_mark(held, won, nearness, slot, triangle_colour(mark, edges)); }
                    }
                }
            }
        }
    }
    return held;
}
