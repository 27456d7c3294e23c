fn countOneBits_u32(x: u32) -> u32 {
    let pairs = x - ((x >> 1) & 0x55555555);
    let nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
    return (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
}

fn countLeadingZeros_u32(x: u32) -> u32 {
    var smeared = x;
    for (var shift = 1u; shift < 32; shift *= 2) {
        smeared |= smeared >> shift;
    }
    return countOneBits(~smeared);
}

// The lowest bit alone is a power of two, whose float has the count in its exponent.
fn countTrailingZeros_u32(x: u32) -> u32 { return min(((bitcast<u32>(f32(i32(x & ~(x - 1)))) >> 23) & 255) - 127, 32); }
fn firstLeadingBit_u32(x: u32) -> u32 { return 31 - countLeadingZeros(x); }
fn firstTrailingBit_u32(x: u32) -> u32 { return select(countTrailingZeros(x), 0xffffffff, x == 0); }

fn swap_bits(x: u32, mask: u32, shift: u32) -> u32 { return ((x & mask) << shift) | ((x >> shift) & mask); }

fn reverseBits_u32(x: u32) -> u32 {
    let nibbles = swap_bits(swap_bits(x, 0x55555555, 1), 0x33333333, 2);
    return swap_bits(swap_bits(swap_bits(nibbles, 0x0f0f0f0f, 4), 0x00ff00ff, 8), 0xffff, 16);
}

fn field_width(offset: u32, count: u32) -> u32 { return min(count, 32 - min(offset, 32)); }

fn extractBits_u32(x: u32, offset: u32, count: u32) -> u32 {
    let width = field_width(offset, count);
    return select((x << (32 - offset - width)) >> (32 - width), 0, width == 0);
}

fn extractBits_i32(x: i32, offset: u32, count: u32) -> i32 {
    let width = field_width(offset, count);
    return select((x << (32 - offset - width)) >> (32 - width), 0, width == 0);
}

fn insertBits_u32(x: u32, field: u32, offset: u32, count: u32) -> u32 {
    let mask = extractBits(0xffffffffu, offset, count) << offset;
    return (x & ~mask) | ((field << offset) & mask);
}

fn countOneBits_i32(x: i32) -> i32 { return i32(countOneBits(u32(x))); }
fn countLeadingZeros_i32(x: i32) -> i32 { return i32(countLeadingZeros(u32(x))); }
fn countTrailingZeros_i32(x: i32) -> i32 { return i32(countTrailingZeros(u32(x))); }
fn firstLeadingBit_i32(x: i32) -> i32 { return i32(firstLeadingBit(u32(x ^ (x >> 31)))); }
fn firstTrailingBit_i32(x: i32) -> i32 { return i32(firstTrailingBit(u32(x))); }
fn reverseBits_i32(x: i32) -> i32 { return i32(reverseBits(u32(x))); }
fn insertBits_i32(x: i32, field: i32, offset: u32, count: u32) -> i32 { return i32(insertBits(u32(x), u32(field), offset, count)); }
