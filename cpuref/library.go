package cpuref

import "math"

// The twins' own copies of the library's random numbers and sine.

func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}

func (s *scene) bitsAt(stream uint32, identity int, step uint32) uint32 {
	first := mix(mix(mix(s.seed+0x9e3779b9)+stream) + step)
	second := mix(mix(mix(step+0x7f4a7c15)^s.seed) - stream)
	return mix(mix(uint32(identity)+first) ^ second)
}

func (s *scene) bits(stream uint32, identity int) uint32 { return s.bitsAt(stream, identity, s.step) }

func fraction(bits uint32) float32 { return float32(float32(bits>>8) / (1 << 24)) }

func (s *scene) chance(stream uint32, identity int) float32 {
	return fraction(s.bits(stream, identity))
}

// turnsPerRadian is 1/2π in binary, from the word before the point.
var turnsPerRadian = [...]uint64{0, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410}

// reduce splits an angle that is not negative into quarter turns and a rest.
func reduce(x float32) (quarters uint32, rest float32) {
	if !(x > 8192) {
		whole := sub(affine(1<<23, x, 2/math.Pi), 1<<23)
		return uint32(whole), sub(sub(sub(x, mul(whole, 0x1.92p0)), mul(whole, 0x1.fb4p-12)), mul(whole, 0x1.4442d2p-24))
	}
	window := func(at uint32) uint32 {
		return uint32((turnsPerRadian[at/32]<<32 | turnsPerRadian[at/32+1]) >> (32 - at%32))
	}
	mantissa, at := math.Float32bits(x)%smallestNormal+smallestNormal, math.Float32bits(x)>>23-118
	low := window(at + 32)
	carry := (mantissa>>8)*(low>>16) + (mantissa&255)*(low>>16)>>8 + (mantissa>>8)*(low&0xffff)>>16
	turns := mantissa*window(at) + carry>>8
	quarters = (turns + 1<<29) >> 30
	return quarters, affine(sub(x, x), float32(int32(turns-quarters<<30)), 2*math.Pi/(1<<32))
}

func sineOf(quarters uint32, r float32) (y float32) {
	if z := mul(r, r); quarters%2 == 0 {
		y = affine(r, mul(r, z), affine(-0.166666538, z, affine(0.00833209045, z, -0.000195052402)))
	} else {
		y = affine(1, z, affine(-0.5, z, affine(0.0416666456, z, affine(-0.00138872513, z, 2.44249222e-5))))
	}
	return pick(quarters%4 >= 2, -y, y)
}

func sin(x float32) float32 {
	y := sineOf(reduce(abs(x)))
	return pick(math.Signbit(float64(x)), -y, y)
}

func cos(x float32) float32 {
	quarters, rest := reduce(abs(x))
	return sineOf(quarters+1, rest)
}
