// The arithmetic of baseline JPEG (ITU-T T.81): colour conversion, cosine transform and quantisation.
// An invocation takes 16×16 pixels, and makes four blocks of brightness and two of colour.

override squares_across = 1u;
override squares = 1u;

// The coefficients in zigzag order, two to a word, then a bit for each that is not zero.
struct Block { pairs: array<vec4u, 8>, present: vec4u }

@group(0) @binding(0) var<storage, read> pixels: array<vec4u>;
// For brightness and for colour, in zigzag order: where a coefficient is, and one over its quantum.
@group(0) @binding(1) var<storage, read> places: array<u32, 64>;
@group(0) @binding(2) var<storage, read> scales: array<array<f32, 64>, 2>;
@group(0) @binding(3) var<storage, read_write> blocks: array<Block>;

var<private> samples: array<array<f32, 64>, 6>;

fn basis(k: f32) -> vec4f { return 0.5 * cos(vec4(1, 3, 5, 7) * (k * 3.14159265358979 / 16)); }

fn transform(block: u32, first: u32, step: u32) {
    var front: vec4f;
    var back: vec4f;
    for (var i = 0u; i < 4; i++) {
        front[i] = samples[block][(first + i * step) % 64];
        back[i] = samples[block][(first + (7 - i) * step) % 64];
    }
    for (var k = 0u; k < 8; k++) {
        samples[block][(first + k * step) % 64] = dot(select(basis(f32(k)), vec4(sqrt(0.125)), k == 0), select(front + back, front - back, k % 2 == 1));
    }
}

fn rgb(word: u32) -> vec3f { return vec3f(unpack4xU8(word).rgb); }

// Takes two rows of four pixels.
fn convert(first: u32, quad: u32, pair: u32) {
    var sums: array<vec3f, 2>;
    for (var row = 0u; row < 2; row++) {
        let y = 2 * pair + row;
        let words = pixels[first + y * 4 * squares_across + quad];
        for (var i = 0u; i < 4; i++) {
            samples[(y / 8 * 2 + quad / 2) % 4][(y % 8 * 8 + quad % 2 * 4 + i) % 64] = dot(rgb(words[i]), vec3(0.299, 0.587, 0.114)) - 128;
            sums[i / 2] += rgb(words[i]);
        }
    }
    for (var i = 0u; i < 2; i++) {
        samples[4][(pair * 8 + quad * 2 + i) % 64] = dot(sums[i], vec3(-0.168736, -0.331264, 0.5) / 4);
        samples[5][(pair * 8 + quad * 2 + i) % 64] = dot(sums[i], vec3(0.5, -0.418688, -0.081312) / 4);
    }
}

// The low half of the result is the coefficient, rounded.
fn quantised(block: u32, k: u32) -> u32 { return bitcast<u32>(samples[block][places[k % 64] % 64] * scales[block / 4][k % 64] + 0x1.8p23) & 65535; }

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= squares { return; }
    let first = 4 * (id.x / squares_across * 16 * squares_across + id.x % squares_across);
    for (var i = 0u; i < 32; i++) { convert(first, i % 4, i / 4); }
    for (var turn = 0u; turn < 48; turn++) { transform(turn / 8 % 6, turn % 8 * 8, 1); }
    for (var turn = 0u; turn < 48; turn++) { transform(turn / 8 % 6, turn % 8, 8); }
    for (var turn = 0u; turn < 6; turn++) {
        var present = vec2u();
        for (var eighth = 0u; eighth < 8; eighth++) {
            var pairs: vec4u;
            var bits = 0u;
            for (var i = 0u; i < 8; i++) {
                let value = quantised(turn % 6, 8 * eighth + i);
                pairs[i / 2] |= value << (i % 2 * 16);
                bits |= min(value, 1) << i;
            }
            blocks[6 * id.x + turn].pairs[eighth] = pairs;
            present[eighth / 4] |= bits << (eighth % 4 * 8);
        }
        blocks[6 * id.x + turn].present = vec4(present, 0, 0);
    }
}
