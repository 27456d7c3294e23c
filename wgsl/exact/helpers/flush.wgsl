// For devices that keep subnormals. The printer flushes the operands.

fn fadd(a: u32, b: u32) -> u32 { return flush(rounded_add(a, b)); }
fn fsub(a: u32, b: u32) -> u32 { return flush(rounded_sub(a, b)); }

// Twice the product still has all 24 bits where the product itself would be rounded up to 2^-126.
fn fmul(a: u32, b: u32) -> u32 {
    let product = rounded_mul(a, b);
    let doubled = rounded_mul(rounded_add(a, a), b);
    return select(product, product & 0x80000000u, (doubled & 0x7f000000u) == 0u);
}
