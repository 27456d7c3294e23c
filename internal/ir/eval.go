package ir

import "math"

const (
	exponentBits = 0x7f800000
	// MaxI32Float and MaxU32Float are the largest floats that fit, at which WGSL's conversions saturate.
	MaxI32Float = 2147483520
	MaxU32Float = 4294967040
)

// IsNaN reports whether a word is a NaN when taken as a float.
func IsNaN(word uint32) bool { return word&^SignBit > exponentBits }

// IsFinite reports whether a word is neither a NaN nor an infinity.
func IsFinite(word uint32) bool { return word&exponentBits != exponentBits }

// Flush turns a subnormal into zero of its sign.
func Flush(word uint32) uint32 {
	if word&exponentBits == 0 {
		return word & SignBit
	}
	return word
}

func widen(word uint32) float64 { return float64(math.Float32frombits(Flush(word))) }

// narrow rounds to 24 bits as if the exponent were unbounded, then flushes. A float64 has more than
// twice the digits of a float32, so rounding a sum, product, quotient or root twice does no harm.
func narrow(x float64) uint32 {
	const roundsToSmallestNormal = 0x1p-126 - 0x1p-151
	if math.Abs(x) < roundsToSmallestNormal {
		return uint32(math.Float64bits(x)>>32) & SignBit
	}
	return math.Float32bits(float32(x))
}

func truth(holds bool) uint32 {
	if holds {
		return True
	}
	return 0
}

// Eval is the definition of the pure operations, which every backend must match.
func Eval(op Op, a, b, c uint32) uint32 {
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case MulHigh:
		return uint32(uint64(a) * uint64(b) >> 32)
	case UDiv:
		return a / max(b, 1)
	case URem:
		return a % max(b, 1)
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Not:
		return ^a
	case Shl:
		return a << (b & 31)
	case UShr:
		return a >> (b & 31)
	case SShr:
		return uint32(int32(a) >> (b & 31))
	case UMin:
		return min(a, b)
	case UMax:
		return max(a, b)
	case SMin:
		return uint32(min(int32(a), int32(b)))
	case SMax:
		return uint32(max(int32(a), int32(b)))
	case Select:
		return a&b | ^a&c
	case Eq:
		return truth(a == b)
	case ULt:
		return truth(a < b)
	case SLt:
		return truth(int32(a) < int32(b))
	case SToF:
		return narrow(float64(int32(a)))
	case UToF:
		return narrow(float64(a))
	}
	return evalFloat(op, widen(a), widen(b))
}

func evalFloat(op Op, x, y float64) uint32 {
	switch op {
	case FEq:
		return truth(x == y)
	case FLt:
		return truth(x < y)
	case FLe:
		return truth(x <= y)
	case FAdd:
		return narrow(x + y)
	case FSub:
		return narrow(x - y)
	case FMul:
		return narrow(x * y)
	case FDiv:
		return narrow(x / y)
	case FSqrt:
		return narrow(math.Sqrt(x))
	case FMin:
		return narrow(min(orElse(x, y), orElse(y, x)))
	case FMax:
		return narrow(max(orElse(x, y), orElse(y, x)))
	case Floor:
		return narrow(math.Floor(x))
	case Ceil:
		return narrow(math.Ceil(x))
	case Trunc:
		return narrow(math.Trunc(x))
	case Round:
		return narrow(math.RoundToEven(x))
	case FToS:
		return uint32(int32(min(max(orElse(x, 0), math.MinInt32), MaxI32Float)))
	case FToU:
		return uint32(min(max(orElse(x, 0), 0), MaxU32Float))
	}
	panic("BUG: not a pure operation")
}

func orElse(x, ifNaN float64) float64 {
	if math.IsNaN(x) {
		return ifNaN
	}
	return x
}
