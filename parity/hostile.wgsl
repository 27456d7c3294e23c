// Everything on which a driver has been seen to take a liberty. Each result is named for what it tries.

@group(0) @binding(0) var<storage, read> operands: array<vec3u>;
@group(0) @binding(1) var<storage, read_write> hostile: array<Results>;

struct Results {
    sum: f32, difference: f32, product: f32, quotient: f32, root: f32,
    unfused: f32, unfused_difference: f32, ungrouped: f32, ungrouped_product: f32, cancelled: f32,
    plus_zero: f32, times_zero: f32, zero_minus: f32, times_one: f32, unrolled_zero: f32, over_three: f32,
    sign: f32, least: f32, greatest: f32, clamped: f32, selected: u32, negated: u32, magnitude: u32,
    floored: f32, ceiled: f32, truncated: f32, rounded: f32,
    to_signed: i32, to_unsigned: u32, from_signed: f32, from_unsigned: f32, there_and_back: f32,
    comparisons: u32, number: u32, signed_quotient: i32, signed_remainder: i32, unsigned_quotient: u32, shifted: u32, absolute: i32,
    sine: f32, exponential: f32, packed: u32,
    fresh_variable: u32, short_circuit: u32, past_the_end: u32, shared_word: u32,
}

var<workgroup> untouched: array<u32, 4>;
var<workgroup> exchanged: array<u32, 64>;
var<workgroup> tally: atomic<u32>;
var<private> calls: u32;

fn called() -> bool {
    calls += 1;
    return true;
}

fn floats(out: ptr<function, Results>, a: f32, b: f32, c: f32) {
    out.sum = a + b;
    out.difference = a - b;
    out.product = a * b;
    out.quotient = a / b;
    out.root = sqrt(a);
    out.unfused = a * c + b;
    out.unfused_difference = a - b * c;
    out.ungrouped = (a + 0.1) + 0.2;
    out.ungrouped_product = (a * 0.1) * 3.3;
    out.cancelled = (a + c) - c;
    out.plus_zero = a + 0.0;
    out.times_zero = a * 0.0;
    out.zero_minus = 0.0 - a;
    out.times_one = a * 1.0;
    for (var i = 0; i < 2; i++) { out.unrolled_zero = f32(i) * b - out.unrolled_zero; }
    out.over_three = a / 3;
    out.sign = sign(a);
    out.least = min(a, b);
    out.greatest = max(a, b);
    out.clamped = saturate(a);
    out.selected = bitcast<u32>(select(b, a, a < b));
    out.negated = bitcast<u32>(-a);
    out.magnitude = bitcast<u32>(abs(a));
    out.floored = floor(a);
    out.ceiled = ceil(a);
    out.truncated = trunc(a);
    out.rounded = round(a);
    out.to_signed = i32(a);
    out.to_unsigned = u32(a);
    out.there_and_back = f32(i32(a));
    out.comparisons = pack4xU8(vec4u(vec4(a == b, a != b, (a < b), a >= b)));
    out.number = select(1, bitcast<u32>(out.product), out.product == out.product);
    out.sine = sin(a);
    out.exponential = exp(a);
    out.packed = pack4x8unorm(vec4(a, b, c, 0.5));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let x = operands[id.x];
    var out: Results;
    floats(&out, bitcast<f32>(x.x), bitcast<f32>(x.y), bitcast<f32>(x.z));
    out.from_signed = f32(i32(x.x));
    out.from_unsigned = f32(x.x);
    out.signed_quotient = i32(x.x) / i32(x.y);
    out.signed_remainder = i32(x.x) % i32(x.y);
    out.unsigned_quotient = x.x / x.y + x.x % x.z;
    out.absolute = max(abs(i32(x.x)), i32(x.x));
    out.shifted = (x.x << x.y) ^ (x.x >> x.z) ^ u32(i32(x.y) >> x.x);
    for (var i = 0u; i < x.z % 4; i++) {
        var fresh: u32;
        fresh += 1;
        out.fresh_variable += fresh;
    }
    if ((x.x & 1) == 0 && called()) || called() { out.short_circuit = calls; }
    var few = array(x.x, x.y, x.z);
    few[x.y % 5] = 7;
    out.past_the_end = few[x.z % 5] + few[2];
    exchanged[local] = x.x;
    atomicAdd(&tally, x.y);
    if local == 0 { untouched[0] = 1; }
    workgroupBarrier();
    out.shared_word = exchanged[x.y % 80] + untouched[x.z % 4] + atomicLoad(&tally);
    hostile[id.x] = out;
}
