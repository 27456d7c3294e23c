// The polynomials are minimax fits. docs/arithmetic.md gives the error bounds.

const LN2 = 0.6931471805599453;
// The first piece of ln 2 is short, so its products with exponents are exact.
const LN2_FIRST = 0.693359375;
const LN2_REST = LN2 - LN2_FIRST;
const LOG2_E = 1.4426950408889634;

// For n from -126 to 127.
fn power_of_two(n: i32) -> f32 { return bitcast<f32>((n + 127) << 23); }

// For n from -252 to 254.
fn scale_twice(x: f32, n: i32) -> f32 { return x * power_of_two(n >> 1) * power_of_two(n - (n >> 1)); }

fn ldexp_f32(x: f32, exponent: i32) -> f32 {
    let n = clamp(exponent, -300, 300);
    return scale_twice(x * power_of_two(n >> 2), n - (n >> 2));
}

fn is_normal(x: f32) -> bool { return abs(x) > 0.0 && abs(x) < INFINITY; }

fn frexp_fract_f32(x: f32) -> f32 {
    return select(x + x, bitcast<f32>((bitcast<u32>(x) & 0x807fffff) | 0x3f000000), is_normal(x));
}

fn frexp_exp_f32(x: f32) -> i32 { return select(0, ((bitcast<i32>(x) >> 23) & 255) - 126, is_normal(x)); }

// Adding this rounds a small number to a whole one, and leaves that in the low bits.
const ROUNDER = 12582912.0f;

fn rounded_bits(sum: f32) -> i32 { return bitcast<i32>(sum) - bitcast<i32>(ROUNDER); }

// e^x · 2^shift
fn shifted_exp(x: f32, shift: i32) -> f32 {
    let limited = clamp(x, -100.0, 100.0);
    let sum = limited * LOG2_E + ROUNDER;
    let n = sum - ROUNDER;
    let r = (limited - n * LN2_FIRST) - n * LN2_REST;
    let rest = r + r * r * (0.49999994 + r * (0.166665196 + r * (0.0416683964 + r * (0.00836891215 + r * 0.0013814884))));
    return keep_nan(scale_twice(1.0 + rest, rounded_bits(sum) + shift), x);
}

fn exp_f32(x: f32) -> f32 { return shifted_exp(x, 0); }

// 2^(high + low), where high + low may have more digits than an f32.
fn split_exp2(high: f32, low: f32) -> f32 {
    let sum = clamp(high + low, -200.0, 200.0) + ROUNDER;
    let r = clamp((high - (sum - ROUNDER)) + low, -1.0, 1.0);
    let rest = r * (0.693147182 + r * (0.240226477 + r * (0.0555033237 + r * (0.00961843692 + r * (0.00133988762 + r * 0.000153534129)))));
    return scale_twice(1.0 + rest, rounded_bits(sum));
}

fn exp2_f32(x: f32) -> f32 { return keep_nan(split_exp2(x, 0.0), x); }

// For x = m·2^e with m within a factor √2 of 1: e and ln m.
fn split_log(x: f32) -> vec2f {
    let exponent = (bitcast<i32>(x) - 0x3f3504f3) >> 23;
    let f = bitcast<f32>(bitcast<i32>(x) - (exponent << 23)) - 1.0;
    let s = f / (2.0 + f);
    let z = s * s;
    return vec2(f32(exponent), f - s * (f - z * (0.666667759 + z * (0.399775267 + z * 0.298721522))));
}

fn log_or_limit(result: f32, x: f32) -> f32 {
    return select(select(NAN, -INFINITY, x == 0.0), select(INFINITY, result, x < INFINITY), x > 0.0);
}

fn log_f32(x: f32) -> f32 {
    let parts = split_log(x);
    return log_or_limit(parts.x * LN2_FIRST + (parts.y + parts.x * LN2_REST), x);
}

fn log2_f32(x: f32) -> f32 {
    let parts = split_log(x);
    return log_or_limit(parts.x + parts.y * LOG2_E, x);
}

// As in C, a negative base is allowed with a whole exponent.
fn pow_f32(x: f32, y: f32) -> f32 {
    let base = abs(x);
    let parts = split_log(base);
    // Half of y's digits times the exponent is exact.
    let limited = clamp(y, -1e30, 1e30);
    let upper = bitcast<f32>(bitcast<u32>(limited) & 0xfffff000);
    var result = split_exp2(upper * parts.x, (limited - upper) * parts.x + limited * (parts.y * LOG2_E));
    result = select(select(0.0, INFINITY, (base > 1.0) == (y > 0.0)), result, is_normal(base));
    let whole = trunc(y) == y;
    let odd = whole && trunc(0.5 * y) != 0.5 * y;
    result = select(flip_sign(result, select(0u, sign_bit(x), odd)), NAN, x < 0.0 && !whole);
    // Squares and first powers are common enough to deserve exact answers.
    result = select(select(result, x * 1.0, y == 1.0), x * x, y == 2.0);
    return select(keep_nan(keep_nan(result, x), y), 1.0, y == 0.0);
}

fn sinh_f32(x: f32) -> f32 {
    let a = abs(x);
    let z = a * a;
    let series = a + a * z * (0.166666672 + z * (0.00833335053 + z * (0.000198360663 + z * 2.81743951e-6)));
    let half = shifted_exp(a, -1);
    return flip_sign(select(half - 0.25 / half, series, a < 1.0), sign_bit(x));
}

fn cosh_f32(x: f32) -> f32 {
    let half = shifted_exp(abs(x), -1);
    return half + 0.25 / half;
}

fn tanh_f32(x: f32) -> f32 {
    let a = abs(x);
    let z = a * a;
    let series = a + a * z * (-0.333332837 + z * (0.133314908 + z * (-0.0537434965 + z * (0.0206505861 + z * -0.0057170447))));
    return flip_sign(select(1.0 - 2.0 / (exp(2.0 * a) + 1.0), series, a < 0.625), sign_bit(x));
}

// ln(1 + t), corrected for the rounding of the sum.
fn log_one_plus(t: f32) -> f32 {
    let sum = 1.0 + t;
    return log(sum) + select(0.0, (t - (sum - 1.0)) / sum, sum < INFINITY);
}

// Above this, x² + 1 is x².
const HUGE = 16777216.0;

fn asinh_f32(x: f32) -> f32 {
    let a = abs(x);
    let t = select(a + a * a / (1.0 + sqrt(1.0 + a * a)), a, a > HUGE);
    return flip_sign(log_one_plus(t) + select(0.0, LN2, a > HUGE), sign_bit(x));
}

fn acosh_f32(x: f32) -> f32 {
    let t = x - 1.0;
    let result = log_one_plus(select(t + sqrt(t * (2.0 + t)), x, x > HUGE)) + select(0.0, LN2, x > HUGE);
    return select(NAN, result, x >= 1.0);
}

fn atanh_f32(x: f32) -> f32 {
    let a = abs(x);
    return select(NAN, flip_sign(0.5 * log_one_plus(2.0 * a / (1.0 - a)), sign_bit(x)), a <= 1.0);
}
