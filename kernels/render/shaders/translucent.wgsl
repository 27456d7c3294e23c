// Weighted blending (McGuire and Bavoil, 2013). The sums are whole numbers, so their order does not matter.

override has_lines = true;
override has_dots = true;

const UNIT = 16384.0;

// The weighted light and its weight; the light that is added, and the halvings of what lies behind.
struct Veil { weighted: vec4u, added: vec4u }

struct Fragment { colour: vec3f, opacity: f32, glow: f32, nearness: f32 }

fn dot_fragment(mark: Mark, at: vec2f) -> Fragment {
    let apart = distance(at, mark.a.xy);
    let cover = saturate(mark.a.z + 0.5 - apart);
    // A glow is brightest in the middle.
    let core = max(1 - apart / (mark.a.z + 0.5), 0);
    return Fragment(mark.b.rgb, cover * mark.b.a, min(mark.c.x * 3 * core * core * core, 16), mark.a.w + mark.c.y);
}

fn line_fragment(mark: Mark, at: vec2f) -> Fragment {
    let offset = at - mark.a.xy;
    let along = dot(offset, mark.c.yz);
    let cover = saturate(mark.a.z + 0.5 - abs(offset.x * mark.c.z - offset.y * mark.c.y)) * (saturate(along + 0.5) - saturate(along + 0.5 - mark.c.w));
    return Fragment(mark.b.rgb, cover * mark.b.a, cover * mark.c.x, mix(mark.a.w, bitcast<f32>(mark.paint.x), saturate(along / mark.c.w)));
}

fn triangle_fragment(mark: Mark, at: vec2f) -> Fragment {
    let edges = edges_at(mark, at);
    var cover = dot(vec4f(inside_triangle(mark, edges)), vec4(0.25));
    if kind_of(mark) == WIRE {
        let pixels = edges / vec3(length(mark.a.xy), length(mark.b.xy), length(mark.c.xy));
        cover *= saturate(0.5 * frame.hair + 0.6 - min(pixels.x, min(pixels.y, pixels.z)));
    }
    let colour = mat3x3(unpack(mark.paint.x), unpack(mark.paint.y), unpack(mark.paint.z)) * corner_weights(edges);
    return Fragment(colour, cover * opacity_of(mark), 0, linear_at(plane_of(mark), at));
}

// Within 0.01 of -log2(x), from its bits.
fn halvings(x: f32) -> f32 {
    let bits = 0x3f800000 - bitcast<u32>(x);
    let part = f32(bits & 0x7fffff) * 0x1p-23;
    return f32(i32(bits)) * 0x1p-23 - 0.34 * part * (1 - part);
}

fn veil_of(f: Fragment, surface: f32) -> Veil {
    // What lies on a surface is in front of it.
    var seen = f32(f.nearness * 1.0005 >= surface);
    if has_fog { seen *= clarity(f.nearness); }
    let square = f.nearness * f.nearness;
    let light = f.colour * f.colour;
    let opacity = seen * f.opacity;
    return Veil(
        whole(vec4(light, 1) * (opacity * clamp(square * square, 0.05, 12) * UNIT)),
        whole(vec4(light * (seen * f.glow), halvings(1 - 0.999 * opacity)) * UNIT),
    );
}

// Lays the translucent marks over the light from a surface.
fn through_veils(p: Pixel, behind: vec3f, surface: f32) -> vec3f {
    var weighted = vec4f();
    var added = vec4f();
    for (var shelf = TRANSLUCENT; shelf <= DUST; shelf++) {
        for (var level = 0u; has_levels(shelf, level); level++) {
            let list = list_at(p, shelf, level);
            if list.x < list.y {
                let sum = sum_veils(p, list.xy, surface);
                let thinning = f32(counted(list.z)) / f32(list.y - list.x);
                weighted += vec4f(vec4i(sum.weighted)) * thinning;
                added += vec4f(vec4i(sum.added)) * (thinning / UNIT);
            }
        }
    }
    if weighted.w == 0 { return behind + added.rgb; }
    return mix(weighted.rgb / weighted.w, behind, exp2(-added.w)) + added.rgb;
}

fn sum_veils(p: Pixel, list: vec2u, surface: f32) -> Veil {
    const MOST = vec4(1u << 30);
    var sum: Veil;
    for (var k = list.x; k < list.y; k++) {
        let slot = entries[k];
        let box = corners(boxes[slot]);
        if is_near(p, box) {
            let at = within_box(p, box);
            let mark = marks[slot];
            var f: Fragment;
            if has_dots && kind_of(mark) == DOT {
                f = dot_fragment(mark, at);
            } else if has_lines && kind_of(mark) == LINE {
                f = line_fragment(mark, at);
            } else if has_triangles {
                f = triangle_fragment(mark, at);
            }
            if (f.opacity > 0) | (f.glow > 0) {
                let veil = veil_of(f, surface);
                sum = Veil(min(sum.weighted + veil.weighted, MOST), min(sum.added + veil.added, MOST));
            }
        }
    }
    return sum;
}
