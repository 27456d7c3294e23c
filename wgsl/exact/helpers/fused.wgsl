// For devices whose fma rounds only once, and whose min and max are IEEE's.

// The driver must not see that the operands are the same, or it would not flush.
fn fmin(a: u32, b: u32) -> u32 { return U(min(F(a), F(b + K.zero))); }
fn fmax(a: u32, b: u32) -> u32 { return U(max(F(a), F(b + K.zero))); }

// From 2^-60 to 2^60, no step below can overflow or underflow.
fn moderate(x: u32) -> bool { return (x & 0x7fffffffu) - 0x21800000u < 0x3c000000u; }

// Markstein's division: a Newton step on the reciprocal, then one on the quotient with the exact remainder.
fn fdiv(a: u32, b: u32) -> u32 {
    if moderate(b) & (moderate(a) | ((a << 1u) == 0u)) {
        let rough = F(U(1.0 / F(b)) ^ K.zero);
        let reciprocal = fma(fma(-F(b), rough, one), rough, rough);
        let guess = fma(F(a), reciprocal, negative_zero);
        let quotient = fma(fma(-F(b), guess, F(a)), reciprocal, guess);
        return (U(quotient) & 0x7fffffffu) | ((a ^ b) & 0x80000000u);
    }
    return integer_div(a, b);
}

fn fsqrt(a: u32) -> u32 {
    if a - 0x21800000u < 0x3c000000u {
        let reciprocal = F(U(inverseSqrt(F(a))) ^ K.zero);
        let guess = fma(F(a), reciprocal, negative_zero);
        return U(fma(fma(-guess, guess, F(a)), fma(reciprocal, 0.5, negative_zero), guess));
    }
    return integer_sqrt(a);
}
