package wgsl_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/wgsl/program"
)

var samples = flag.Int("samples", 1<<16, "arguments at which each function's error is measured")

// mapping is a shader that gives expressions of the words a, b and c, or of the same as floats x, y and z.
func mapping(t *testing.T, kind string, expressions []string, operands []uint32) parity.Trial {
	var members, values []string
	for i, e := range expressions {
		members, values = append(members, fmt.Sprintf("%s_%d: %s", strings.FieldsFunc(e, func(r rune) bool { return r < '0' })[0], i, kind)), append(values, e)
	}
	count := len(operands) / 3
	trial, err := testbed.Kernel(fmt.Sprintf(`struct Results { %s }
@group(0) @binding(0) var<storage, read> operands: array<array<u32, 3>>;
@group(0) @binding(1) var<storage, read_write> results: array<Results>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    let a = operands[id.x][0]; let b = operands[id.x][1]; let c = operands[id.x][2];
    let x = bitcast<f32>(a); let y = bitcast<f32>(b); let z = bitcast<f32>(c);
    let v = vec3(x, y, z); let w = vec4(v, x); let n = vec4(a, b, c, a ^ b);
    results[id.x] = Results(%s);
}`, strings.Join(members, ", "), strings.Join(values, ", ")), [3]int{(count + 63) / 64, 1, 1}, map[string][]uint32{"operands": operands, "results": make([]uint32, count*len(expressions))})
	require.NoError(t, err)
	return trial
}

func TestBuiltinsAgreeOnEdgeValues(t *testing.T) {
	edges, random := parity.EdgeWords(), rand.New(rand.NewPCG(3, 4))
	var operands []uint32
	for _, a := range edges {
		for _, b := range edges {
			operands = append(operands, a, b, edges[random.IntN(len(edges))])
		}
	}
	for range 3000 {
		operands = append(operands, math.Float32bits(float32(random.NormFloat64()*math.Exp(4*random.NormFloat64()))))
	}
	for _, group := range []struct{ kind, expressions string }{
		{"f32", "sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) atan2(x,y) sinh(x) cosh(x) tanh(x) asinh(x) acosh(x) atanh(x)"},
		{"f32", "exp(x) exp2(x) log(x) log2(x) pow(x,y) sqrt(x) inverseSqrt(x) ldexp(x,i32(b)) ldexp(x,i32(b%600)-300) frexp(x).fract modf(x).fract modf(x).whole quantizeToF16(x)"},
		{"f32", "abs(x) sign(x) floor(x) ceil(x) trunc(x) round(x) fract(x) saturate(x) degrees(x) radians(x) min(x,y) max(x,y) step(x,y) (x%y) clamp(x,y,z) fma(x,y,z) mix(x,y,z) smoothstep(x,y,z)"},
		{"f32", "length(v) distance(v,v.yzx) dot(v,v.zxy) normalize(v).x cross(v,v.yxz).y reflect(v,v.zyx).x refract(v,v.yzx,z).z faceForward(v,v.yzx,v).x " +
			"determinant(mat3x3(v,v.yzx,v.zzy)) determinant(mat4x4(w,w.yzxy,w.zzyx,w.yxxz)) transpose(mat2x3(v,v))[2].x"},
		{"f32", "unpack4x8unorm(a).y unpack4x8snorm(a).w unpack2x16unorm(a).x unpack2x16snorm(a).y unpack2x16float(a).x unpack2x16float(a).y"},
		{"u32", "pack4x8unorm(w) pack4x8snorm(w) pack2x16unorm(v.xy) pack2x16snorm(v.xy) pack2x16float(v.xy) pack4xU8(n) pack4xI8(vec4i(n)) pack4xU8Clamp(n) " +
			"pack4xI8Clamp(vec4i(n)) unpack4xU8(a).z dot4U8Packed(a,b) countOneBits(a) countLeadingZeros(a) countTrailingZeros(a) firstLeadingBit(a) " +
			"firstTrailingBit(a) reverseBits(a) extractBits(a,b,c) insertBits(a,~a,b,c) clamp(a,b,c) dot(n,n) (a/b) (a%b)"},
		{"i32", "frexp(x).exp unpack4xI8(a).w dot4I8Packed(a,b) firstLeadingBit(i32(a)) extractBits(i32(a),b,c) abs(i32(a)) sign(i32(a)) clamp(i32(a),i32(b),i32(c)) (i32(a)/i32(b))"},
	} {
		reference, err := parity.Record(t.Context(), interp.Device{}, mapping(t, group.kind, strings.Fields(group.expressions), operands))
		require.NoError(t, err)
		testbed.On(t, testbed.Compiled(), func(t *testing.T, d program.Device) {
			difference, err := reference.Compare(t.Context(), d)
			require.NoError(t, err)
			assert.Nil(t, difference)
		})
	}
}

// Division and roots are repaired on a GPU, so they are tried on many more values than the rest.
func TestQuotientsAndRootsAreRoundedCorrectly(t *testing.T) {
	random, operands := rand.New(rand.NewPCG(5, 6)), make([]uint32, 3**samples)
	for i := range operands {
		operands[i] = random.Uint32()&0x87ffffff | 0x38000000 + uint32(random.IntN(2))<<27
		if i%5 == 0 { // mantissas of nearly all ones, or all zeros, are the hard cases
			operands[i] = operands[i]&^0x7fffff | (random.Uint32N(16)-8)&0x7fffff
		}
	}
	trial := mapping(t, "f32", []string{"(x/y)", "sqrt(abs(z))"}, operands)
	testbed.On(t, testbed.Compiled(), func(t *testing.T, d program.Device) {
		results, at := testbed.Finish(t, d, trial)["results"], func(i int) float32 { return math.Float32frombits(operands[i]) }
		for i := range *samples {
			if results[2*i] != math.Float32bits(at(3*i)/at(3*i+1)) || results[2*i+1] != math.Float32bits(float32(math.Sqrt(math.Abs(float64(at(3*i+2)))))) {
				t.Fatalf("operands %#x give %#x", operands[3*i:][:3], results[2*i:][:2])
			}
		}
	})
}

// bound is the most error of a function for x in a range: in units of the last place, or absolute if below 1e-3.
type bound struct {
	expression string
	exact      func(x, y float64) float64
	low, high  float64
	most       float64
}

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// docs/arithmetic.md states these.
var bounds = []bound{
	{"sin(x)", unary(math.Sin), -math.Pi, math.Pi, 2}, {"cos(x)", unary(math.Cos), -math.Pi, math.Pi, 2},
	{"sin(x)", unary(math.Sin), -3e38, 3e38, 1.5e-7}, {"cos(x)", unary(math.Cos), -3e38, 3e38, 1.5e-7},
	{"tan(x)", unary(math.Tan), -math.Pi, math.Pi, 4},
	{"asin(x)", unary(math.Asin), -1, 1, 3}, {"acos(x)", unary(math.Acos), -1, 1, 2},
	{"atan(x)", unary(math.Atan), -3e38, 3e38, 2}, {"atan2(x,y)", math.Atan2, -1e20, 1e20, 3},
	{"sinh(x)", unary(math.Sinh), -89, 89, 2}, {"cosh(x)", unary(math.Cosh), -89, 89, 2}, {"tanh(x)", unary(math.Tanh), -3e38, 3e38, 2},
	{"asinh(x)", unary(math.Asinh), -3e38, 3e38, 3}, {"acosh(x)", unary(math.Acosh), 1, 3e38, 3}, {"atanh(x)", unary(math.Atanh), -0.9999999, 0.9999999, 3},
	{"exp(x)", unary(math.Exp), -87, 88.7, 1.5}, {"exp2(x)", unary(math.Exp2), -125.9, 127.9, 1.5},
	{"log(x)", unary(math.Log), 1.2e-38, 3e38, 1.5}, {"log2(x)", unary(func(x float64) float64 { return math.Log(x) / math.Ln2 }), 1.2e-38, 3e38, 2},
	{"pow(x,y)", math.Pow, 1e-4, 1e4, 10},
	{"inverseSqrt(x)", unary(func(x float64) float64 { return 1 / math.Sqrt(x) }), 1.2e-38, 3e38, 1.5},
	{"degrees(x)", unary(func(x float64) float64 { return x * 180 / math.Pi }), -1e36, 1e36, 1},
	{"radians(x)", unary(func(x float64) float64 { return x * math.Pi / 180 }), -3e38, 3e38, 1},
}

func TestMathsIsWithinItsBounds(t *testing.T) {
	for _, b := range bounds {
		random, operands := rand.New(rand.NewPCG(7, 8)), make([]uint32, 0, 3**samples)
		for len(operands) < cap(operands) {
			// Evenly over the range, evenly over the floats in it, and where most arguments lie. y runs from -8 to 8.
			x := []float64{b.low + (b.high-b.low)*random.Float64(), float64(math.Float32frombits(random.Uint32())), 2 * random.NormFloat64()}[random.IntN(3)]
			if x >= b.low && x <= b.high && math.Abs(x) > 1e-30 {
				operands = append(operands, math.Float32bits(float32(x)), math.Float32bits(16*random.Float32()-8), 0)
			}
		}
		worst := 0.0
		for i, word := range testbed.Finish(t, vector.Device{}, mapping(t, "f32", []string{b.expression}, operands))["results"] {
			exact := b.exact(program.Decode('f', operands[3*i]), program.Decode('f', operands[3*i+1]))
			miss := math.Abs(program.Decode('f', word) - exact)
			if _, exponent := math.Frexp(exact); b.most > 1e-3 {
				miss = math.Ldexp(miss, 24-exponent)
			}
			worst = max(worst, miss)
		}
		t.Logf("%s on [%g, %g]: %.3g", b.expression, b.low, b.high, worst)
		assert.LessOrEqual(t, worst, b.most, b.expression)
	}
}
