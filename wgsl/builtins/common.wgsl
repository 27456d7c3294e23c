// Builtins that are plain formulas. `T` is any type; a `_any` function is one straight line, so that it
// also evaluates abstract constants.

const SIGN = 0x80000000u;
const INFINITY = bitcast<f32>(0x7f800000u);
const NAN = bitcast<f32>(0x7fc00000u);

fn sign_bit(x: f32) -> u32 { return bitcast<u32>(x) & SIGN; }
fn flip_sign(x: f32, sign: u32) -> f32 { return bitcast<f32>(bitcast<u32>(x) ^ sign); }
fn keep_nan(result: f32, x: f32) -> f32 { return select(NAN, result, x == x); }

fn abs_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) & ~SIGN); }
fn abs_i32(x: i32) -> i32 { return max(x, -x); }
fn abs_u32(x: u32) -> u32 { return x; }
fn sign_f32(x: f32) -> f32 { return select(select(0.0, -1.0, x < 0.0), 1.0, x > 0.0); }
fn sign_i32(x: i32) -> i32 { return clamp(x, -1, 1); }
fn step_f32(edge: f32, x: f32) -> f32 { return select(0.0, 1.0, edge <= x); }
fn saturate_f32(x: f32) -> f32 { return clamp(x, 0.0, 1.0); }
fn remainder_f32(x: f32, y: f32) -> f32 { return x - y * trunc(x / y); }
fn modf_fract_f32(x: f32) -> f32 { return x - trunc(x); }
fn modf_whole_f32(x: f32) -> f32 { return trunc(x); }

fn clamp_any(x: T, low: T, high: T) -> T { return min(max(x, low), high); }
fn fma_any(a: T, b: T, c: T) -> T { return a * b + c; }
fn fract_any(x: T) -> T { return x - floor(x); }
fn mix_any(a: T, b: T, share: T) -> T { return a * (1 - share) + b * share; }
fn inverseSqrt_any(x: T) -> T { return 1 / sqrt(x); }
fn degrees_any(x: T) -> T { return x * 57.295779513082322; }
fn radians_any(x: T) -> T { return x * 0.017453292519943295; }

fn smoothstep_any(low: T, high: T, x: T) -> T {
    let t = saturate((x - low) / (high - low));
    return t * t * (3 - 2 * t);
}

fn length_any(v: T) -> T { return sqrt(dot(v, v)); }
fn distance_any(a: T, b: T) -> T { return length(a - b); }
fn normalize_any(v: T) -> T { return v / length(v); }
fn cross_any(a: T, b: T) -> T { return a.yzx * b.zxy - a.zxy * b.yzx; }
fn reflect_any(ray: T, normal: T) -> T { return ray - 2 * dot(normal, ray) * normal; }
fn faceForward_any(v: T, ray: T, normal: T) -> T { return select(-v, v, dot(ray, normal) < 0); }

fn refract_any(ray: T, normal: T, ratio: T) -> T {
    let cosine = dot(normal, ray);
    let k = 1 - ratio * ratio * (1 - cosine * cosine);
    let bent = ratio * ray - (ratio * cosine + sqrt(max(k, 0))) * normal;
    return select(bent, ray - ray, k < 0);
}

fn determinant2_any(m: T) -> T { return m[0].x * m[1].y - m[1].x * m[0].y; }
fn determinant3_any(m: T) -> T { return dot(m[0], cross(m[1], m[2])); }

fn determinant4_any(m: T) -> T {
    let first = determinant(mat3x3(m[1].yzw, m[2].yzw, m[3].yzw));
    let second = determinant(mat3x3(m[1].xzw, m[2].xzw, m[3].xzw));
    let third = determinant(mat3x3(m[1].xyw, m[2].xyw, m[3].xyw));
    let fourth = determinant(mat3x3(m[1].xyz, m[2].xyz, m[3].xyz));
    return dot(m[0], vec4(first, -second, third, -fourth));
}
