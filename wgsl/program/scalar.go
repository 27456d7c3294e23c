package program

import (
	"fmt"
	"math"
)

// Encode gives the word for a number. A float is rounded to nearest; an integer must be whole and in range.
func Encode(kind byte, x float64) (uint32, error) {
	switch {
	case kind == 'f' && (math.IsInf(x, 0) || !math.IsInf(float64(float32(x)), 0)):
		return math.Float32bits(float32(x)), nil
	case kind == 'i' && x >= math.MinInt32 && x <= math.MaxInt32 && x == math.Trunc(x):
		return uint32(int32(x)), nil
	case kind == 'u' && x >= 0 && x <= math.MaxUint32 && x == math.Trunc(x):
		return uint32(x), nil
	}
	return 0, fmt.Errorf("%v does not fit %c32", x, kind)
}

// Decode gives the number in a word.
func Decode(kind byte, word uint32) float64 {
	switch kind {
	case 'f':
		return float64(math.Float32frombits(word))
	case 'i':
		return float64(int32(word))
	}
	return float64(word)
}
