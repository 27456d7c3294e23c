// The polynomials are minimax fits. docs/arithmetic.md gives the error bounds.

const PI = 3.141592653589793;
const HALF_PI = 1.5707963267948966;
// What f32 drops of π/2.
const HALF_PI_REST = -4.371139e-8;
// The bits of 1/2π, after a word for its whole part.
const TURNS_PER_RADIAN = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);

fn turn_bits(position: u32) -> u32 {
    let word = position >> 5;
    let shift = position & 31;
    return (TURNS_PER_RADIAN[word] << shift) | ((TURNS_PER_RADIAN[word + 1] >> 1) >> (31 - shift));
}

// The fraction of a turn in a large angle, in units of 2^-32.
fn large_turns(x: f32) -> u32 {
    let mantissa = (bitcast<u32>(x) & 0x7fffff) | 0x800000;
    let position = (bitcast<u32>(x) >> 23) - 118;
    let low = turn_bits(position + 32);
    let carry = (mantissa >> 8) * (low >> 16) + (((mantissa & 255) * (low >> 16)) >> 8) + (((mantissa >> 8) * (low & 0xffff)) >> 16);
    return mantissa * turn_bits(position) + (carry >> 8);
}

// For x ≥ 0, which is q quarter turns and a rest r: the sine and cosine of r, and the bits of q.
fn quarter_turns(x: f32) -> vec3f {
    // Adding 2^23 rounds to a whole number, and leaves it in the low bits.
    var quarters = x * 0.6366197723675814 + 8388608.0;
    let whole = quarters - 8388608.0;
    // The first two pieces of π/2 are short, so their products are exact.
    var r = ((x - whole * 0x1.92p0) - whole * 0x1.fb4p-12) - whole * 0x1.4442d2p-24;
    if x > 8192.0 {
        let turns = large_turns(x);
        let count = (turns + 0x20000000) >> 30;
        quarters = bitcast<f32>(count);
        r = f32(bitcast<i32>(turns - (count << 30))) * 1.4629180792671596e-9 + (x - x);
    }
    let z = r * r;
    let sine = r + r * z * (-0.166666538 + z * (0.00833209045 + z * -0.000195052402));
    let cosine = 1.0 + z * (-0.5 + z * (0.0416666456 + z * (-0.00138872513 + z * 2.44249222e-5)));
    return vec3(sine, cosine, quarters);
}

fn sine_of_quarters(reduced: vec3f, quarters: u32) -> f32 {
    return flip_sign(select(reduced.y, reduced.x, (quarters & 1) == 0), (quarters & 2) << 30);
}

fn sin_f32(x: f32) -> f32 {
    let reduced = quarter_turns(abs(x));
    return flip_sign(sine_of_quarters(reduced, bitcast<u32>(reduced.z)), sign_bit(x));
}

fn cos_f32(x: f32) -> f32 {
    let reduced = quarter_turns(abs(x));
    return sine_of_quarters(reduced, bitcast<u32>(reduced.z) + 1);
}

fn tan_f32(x: f32) -> f32 {
    let reduced = quarter_turns(abs(x));
    let quarters = bitcast<u32>(reduced.z);
    return flip_sign(sine_of_quarters(reduced, quarters) / sine_of_quarters(reduced, quarters + 1), sign_bit(x));
}

// For t in [0, 1].
fn small_atan(t: f32) -> f32 {
    let z = t * t;
    let tail = -0.0758057609 + z * (0.0435535163 + z * (-0.0165811684 + z * 0.00297458656));
    return t + t * z * (-0.333331674 + z * (0.199941367 + z * (-0.142142087 + z * (0.106789395 + z * tail))));
}

fn atan_f32(x: f32) -> f32 { return atan2_f32(x, 1.0); }

fn atan2_f32(y: f32, x: f32) -> f32 {
    let small = min(abs(x), abs(y));
    let large = max(abs(x), abs(y));
    var angle = small_atan(select(small / large, sign(large), small == large));
    angle = select(angle, HALF_PI - (angle - HALF_PI_REST), abs(y) > abs(x));
    angle = select(angle, PI - (angle - 2 * HALF_PI_REST), sign_bit(x) != 0);
    return keep_nan(keep_nan(flip_sign(angle, sign_bit(y)), x), y);
}

// For a in [0, 1/2] its arcsine, and above that half its arccosine.
fn folded_asin(a: f32) -> f32 {
    let z = select(a * a, 0.5 - 0.5 * a, a > 0.5);
    let t = select(a, sqrt(z), a > 0.5);
    return t + t * z * (0.166667536 + z * (0.0749524161 + z * (0.0454770997 + z * (0.0241476018 + z * 0.0422185659))));
}

fn asin_f32(x: f32) -> f32 {
    let angle = folded_asin(abs(x));
    return flip_sign(select(angle, HALF_PI - (2.0 * angle - HALF_PI_REST), abs(x) > 0.5), sign_bit(x));
}

fn acos_f32(x: f32) -> f32 {
    let angle = folded_asin(abs(x));
    let outer = select(2.0 * angle, PI - (2.0 * angle - 2 * HALF_PI_REST), x < 0.0);
    return select(HALF_PI - (flip_sign(angle, sign_bit(x)) - HALF_PI_REST), outer, abs(x) > 0.5);
}
