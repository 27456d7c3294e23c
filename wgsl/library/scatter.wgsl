// Sums that many invocations add to at once, with a result that does not depend on their order.

// A 64-bit fixed-point number, in units of 2^-32. It holds sums of magnitude below 2^31.
struct Total { low: atomic<u32>, high: atomic<u32> }

fn scatter_negate(x: vec2u) -> vec2u { return vec2(0 - x.x, ~x.y + u32(x.x == 0)); }

// Adds x, cut off after 32 binary places.
fn scatter_add(total: ptr<storage, Total, read_write>, x: f32) {
    let whole = floor(abs(x));
    let size = vec2(u32((abs(x) - whole) * 0x1p32), u32(whole));
    let parts = select(size, scatter_negate(size), x < 0);
    // Whichever addition wraps the low word carries, so the carries add up the same in any order.
    let before = atomicAdd(&total.low, parts.x);
    atomicAdd(&total.high, parts.y + u32(before + parts.x < before));
}

// Reads a sum, in a later pass than those that add to it.
fn scatter_sum(total: ptr<storage, Total, read_write>) -> f32 {
    let parts = vec2(atomicLoad(&total.low), atomicLoad(&total.high));
    let negative = i32(parts.y) < 0;
    let size = select(parts, scatter_negate(parts), negative);
    let sum = f32(size.y) + f32(size.x) * 0x1p-32;
    return select(sum, -sum, negative);
}

fn scatter_clear(total: ptr<storage, Total, read_write>) {
    atomicStore(&total.low, 0);
    atomicStore(&total.high, 0);
}
