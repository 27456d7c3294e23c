// Every value is a u32. K is a uniform, so the driver cannot see that K.zero is 0.

fn F(x: u32) -> f32 { return bitcast<f32>(x); }
fn U(x: f32) -> u32 { return bitcast<u32>(x); }
fn I(x: u32) -> i32 { return bitcast<i32>(x); }
fn W(x: i32) -> u32 { return bitcast<u32>(x); }
fn is_nan(x: u32) -> bool { return (x & 0x7fffffffu) > 0x7f800000u; }
fn is_number(x: u32) -> bool { return !is_nan(x); }
fn flush(x: u32) -> u32 { return select(x, x & 0x80000000u, (x & 0x7f800000u) == 0u); }

fn fadd(a: u32, b: u32) -> u32 { return rounded_add(a, b); }
fn fsub(a: u32, b: u32) -> u32 { return rounded_sub(a, b); }
fn fmul(a: u32, b: u32) -> u32 { return rounded_mul(a, b); }
fn fdiv(a: u32, b: u32) -> u32 { return integer_div(a, b); }
fn fsqrt(a: u32) -> u32 { return integer_sqrt(a); }

fn feq(a: u32, b: u32) -> bool { return F(a) == F(b); }
fn flt(a: u32, b: u32) -> bool { return F(a) < F(b); }
fn fle(a: u32, b: u32) -> bool { return F(a) <= F(b); }

// Integers that are ordered as the floats are, with -0 below +0.
fn rank(x: u32) -> i32 { return I(x) ^ ((I(x) >> 31u) & 0x7fffffff); }
fn fmin(a: u32, b: u32) -> u32 { return flush(select(b, a, is_nan(b) | (!is_nan(a) & (rank(a) < rank(b))))); }
fn fmax(a: u32, b: u32) -> u32 { return flush(select(b, a, is_nan(b) | (!is_nan(a) & (rank(b) < rank(a))))); }

// A result of zero keeps the operand's sign.
fn signed_like(x: f32, a: u32) -> u32 { return U(x) | (a & 0x80000000u); }
fn ffloor(a: u32) -> u32 { return signed_like(floor(F(flush(a))), a); }
fn fceil(a: u32) -> u32 { return signed_like(ceil(F(flush(a))), a); }
fn ftrunc(a: u32) -> u32 { return signed_like(trunc(F(a)), a); }
fn fround(a: u32) -> u32 { return signed_like(round(F(a)), a); }

fn stof(a: u32) -> u32 { return U(f32(I(a ^ K.zero))) ^ K.zero; }
fn utof(a: u32) -> u32 { return U(f32(a ^ K.zero)) ^ K.zero; }
fn ftos(a: u32) -> u32 { return select(W(i32(F(a))), 0u, is_nan(a)); }
fn ftou(a: u32) -> u32 { return select(u32(F(a)), 0u, a > 0x7f800000u); }

fn significand(x: u32) -> u32 { return 0x800000u | (x & 0x7fffffu); }

// The device's quotient of the significands is a few units off. The remainder, which is small enough
// to be exact in 32 bits, says by how many.
fn integer_div(a: u32, b: u32) -> u32 {
    let top = significand(a);
    let bottom = significand(b);
    let smaller = u32(top < bottom);
    let reciprocal = 1.0 / f32(I(bottom));
    let dividend = top << (23u + smaller);
    let guess = W(i32(f32(I(top << smaller)) * reciprocal * 8388608.0));
    let closer = guess + W(i32(floor(f32(I(dividend - guess * bottom)) * reciprocal)));
    let twice_rest = I(dividend - closer * bottom) * 2;
    let quotient = closer + u32(twice_rest > I(bottom));
    let a_exponent = (a >> 23u) & 255u;
    let b_exponent = (b >> 23u) & 255u;
    let exponent = I(a_exponent + 127u - b_exponent - smaller);
    let zero = (a_exponent == 0u) | (b_exponent == 255u);
    let infinite = (a_exponent == 255u) | (b_exponent == 0u);
    var result = (W(exponent - 1) << 23u) + quotient;
    result = select(result, 0u, exponent < 1);
    result = select(result, 0x7f800000u, (exponent > 254) | infinite);
    result = select(result, 0u, zero) | ((a ^ b) & 0x80000000u);
    return select(result, 0x7fc00000u, is_nan(a) | is_nan(b) | (zero & infinite)) ^ K.zero;
}

// As integer_div, for the root of the significand scaled to 47 or 48 bits.
fn integer_sqrt(a: u32) -> u32 {
    let exponent = a >> 23u;
    let scaled = significand(a) << (1u - (exponent & 1u));
    let square = scaled << 23u;
    let guess = W(i32(sqrt(f32(I(scaled)) * 8388608.0)));
    let closer = guess + W(i32(floor(f32(I(square - guess * guess)) / f32(I(2u * guess)))));
    let root = closer + u32(I(square - closer * closer) > I(closer));
    var result = (((exponent + 125u) >> 1u) << 23u) + root;
    result = select(result, select(0x7fc00000u, a, a == 0x7f800000u), exponent > 254u);
    return select(result, a & 0x80000000u, (exponent & 255u) == 0u) ^ K.zero;
}
