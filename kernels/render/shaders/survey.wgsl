// Samples of a layer, from which the host fits the camera and the colour map.

const SAMPLES = 2048u;
const MOST_SURVEYED = 1u << 20;

override has_places = false;
override has_ends = false;
override has_heights = false;

// The ranges are of the colours' values and of the heights, each as its least and its negated most.
struct Sample { place: vec3f, placed: u32, ranges: vec4f }

@group(0) @binding(9) var<storage, read_write> samples: array<Sample>;

fn as_range(x: f32) -> vec2f { return select(vec2(3e38), vec2(x, -x), abs(x) < 3e38); }

@compute @workgroup_size(64)
fn survey(@builtin(global_invocation_id) id: vec3u) {
    var sample = Sample(vec3f(), 0, vec4(3e38));
    // An odd gap does not keep to a few columns of the usual grids.
    let gap = (elements / MOST_SURVEYED) | 1;
    for (var k = id.x * gap; k < elements && (colour_width == 1 || has_heights); k += SAMPLES * gap) {
        let i = select(cell_index(k), k * stride, has_places);
        if given_show(i) == 0 { continue; }
        if colour_width == 1 { sample.ranges = min(sample.ranges, vec4(as_range(given_colour(i).x), 3e38, 3e38)); }
        if has_heights { sample.ranges = min(sample.ranges, vec4(3e38, 3e38, as_range(given_height(i)))); }
    }
    let i = u32(f32(id.x) * (f32(elements) / f32(SAMPLES))) * stride;
    if has_places && given_show(i) != 0 {
        let place = select(given_place(i), given_to(i), has_ends && (id.x & 1) == 1);
        if is_finite(place) { sample = Sample(place, 1, sample.ranges); }
    }
    samples[first_mark + id.x] = sample;
}
