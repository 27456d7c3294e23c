fn pack4xU8(v: vec4u) -> u32 { return (v.x & 255) | ((v.y & 255) << 8) | ((v.z & 255) << 16) | (v.w << 24); }
fn pack4xI8(v: vec4i) -> u32 { return pack4xU8(vec4u(v)); }
fn pack4xU8Clamp(v: vec4u) -> u32 { return pack4xU8(min(v, vec4(255))); }
fn pack4xI8Clamp(v: vec4i) -> u32 { return pack4xI8(clamp(v, vec4(-128), vec4(127))); }
fn unpack4xU8(x: u32) -> vec4u { return vec4(x & 255, (x >> 8) & 255, (x >> 16) & 255, x >> 24); }
fn unpack4xI8(x: u32) -> vec4i { return vec4i(vec4(x << 24, x << 16, x << 8, x)) >> vec4(24); }
fn dot4U8Packed(a: u32, b: u32) -> u32 { return dot(unpack4xU8(a), unpack4xU8(b)); }
fn dot4I8Packed(a: u32, b: u32) -> i32 { return dot(unpack4xI8(a), unpack4xI8(b)); }

fn pack_pair(v: vec2u) -> u32 { return (v.x & 0xffff) | (v.y << 16); }

fn pack4x8unorm(v: vec4f) -> u32 { return pack4xI8(vec4i(0.5 + 255.0 * saturate(v))); }
fn pack4x8snorm(v: vec4f) -> u32 { return pack4xI8(vec4i(floor(0.5 + 127.0 * clamp(v, vec4(-1), vec4(1))))); }
fn pack2x16unorm(v: vec2f) -> u32 { return pack_pair(vec2u(0.5 + 65535.0 * saturate(v))); }
fn pack2x16snorm(v: vec2f) -> u32 { return pack_pair(vec2u(vec2i(floor(0.5 + 32767.0 * clamp(v, vec2(-1), vec2(1)))))); }
fn unpack4x8unorm(x: u32) -> vec4f { return vec4f(unpack4xU8(x)) / 255.0; }
fn unpack4x8snorm(x: u32) -> vec4f { return max(vec4f(unpack4xI8(x)) / 127.0, vec4(-1)); }
fn unpack2x16unorm(x: u32) -> vec2f { return vec2f(vec2(x & 0xffff, x >> 16)) / 65535.0; }
fn unpack2x16snorm(x: u32) -> vec2f { return max(vec2f(vec2i(vec2(x << 16, x)) >> vec2(16)) / 32767.0, vec2(-1)); }

// Rounds to nearest even. What is too large becomes infinity.
fn to_half(x: f32) -> u32 {
    let a = bitcast<u32>(abs(x));
    let normal = min((a - 0x38000000 + 0xfff + ((a >> 13) & 1)) >> 13, 0x7c00);
    // Next to 0.5, an f32 has the spacing of a subnormal half.
    let subnormal = bitcast<u32>(abs(x) + 0.5) - 0x3f000000;
    return select(0x7e00, (sign_bit(x) >> 16) | select(normal, subnormal, a < 0x38800000), x == x);
}

fn from_half(half: u32) -> f32 {
    let a = half & 0x7fff;
    let widened = bitcast<f32>((a << 13) + select(0x38000000u, 0x70000000u, a >= 0x7c00));
    return flip_sign(select(widened, f32(a) * 0x1p-24, a < 0x400), (half & 0x8000) << 16);
}

fn pack2x16float(v: vec2f) -> u32 { return pack_pair(vec2(to_half(v.x), to_half(v.y))); }
fn unpack2x16float(x: u32) -> vec2f { return vec2(from_half(x), from_half(x >> 16)); }
fn quantizeToF16_f32(x: f32) -> f32 { return from_half(to_half(x)); }
