package cpuref

import "math"

// These follow the arithmetic contract for operands that are not subnormal. Twins flush what they load,
// and every result here is flushed. The conversions to float32 keep Go from fusing operations.

const (
	signBit        = 1 << 31
	smallestNormal = 0x00800000
)

func flush(x float32) float32 {
	if bits := math.Float32bits(x); bits&^signBit < smallestNormal {
		return math.Float32frombits(bits & signBit)
	}
	return x
}

func add(a, b float32) float32 { return flush(a + b) }

func sub(a, b float32) float32 { return flush(a - b) }

// rounded gives zero for what would round, with an unbounded exponent, to less than 2^-126.
func rounded(exact float64) float32 {
	if math.Abs(exact) < 0x1p-126-0x1p-151 {
		exact *= 0
	}
	return float32(exact)
}

func mul(a, b float32) float32 { return rounded(float64(a) * float64(b)) }

func div(a, b float32) float32 { return rounded(float64(a) / float64(b)) }

// affine is a + b·c.
func affine(a, b, c float32) float32 { return add(a, mul(b, c)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func floor(x float32) float32 { return float32(math.Floor(float64(x))) }

func fract(x float32) float32 { return sub(x, floor(x)) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

func isFinite(x float32) bool { return abs(x) <= math.MaxFloat32 }

func pick[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

// least and most drop a NaN.
func least(a, b float32) float32 { return min(pick(isNaN(a), b, a), pick(isNaN(b), a, b)) }

func most(a, b float32) float32 { return max(pick(isNaN(a), b, a), pick(isNaN(b), a, b)) }

func clamp(x, low, high float32) float32 { return least(most(x, low), high) }

func saturate(x float32) float32 { return clamp(x, 0, 1) }

func toUnsigned(x float32) uint32 { return uint32(clamp(x, 0, 4294967040)) }

func dot(x, y []float32) float32 {
	sum := mul(x[0], y[0])
	for i := 1; i < len(x); i++ {
		sum = affine(sum, x[i], y[i])
	}
	return sum
}

type vec3 [3]float32

func (v vec3) flushed() vec3 { return vec3{flush(v[0]), flush(v[1]), flush(v[2])} }

func (v vec3) minus(w vec3) vec3 { return vec3{sub(v[0], w[0]), sub(v[1], w[1]), sub(v[2], w[2])} }

func (v vec3) square() float32 { return dot(v[:], v[:]) }
