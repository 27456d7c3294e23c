package parity

import (
	"context"
	_ "embed"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

//go:embed hostile.wgsl
var hostileSource string

// EdgeWords are the words on which arithmetic most often goes wrong, as floats or as integers.
func EdgeWords() []uint32 {
	words := []uint32{0, 1, 3, 7, 32, 0x007fffff, 0x00800000, 0x00800001, 0x00ffffff, 0x7f7fffff, 0x7f800000, 0x7fc00000, 0x7f800001, 0x7fffffff, 0x7ffffff9}
	for _, x := range []float32{1e-20, 1e-9, 0.1, 0.49999997, 0.5, 0.99999994, 1, 1.5, 2.5, 3, 8388607.5, 1 << 24, ir.MaxI32Float, 1 << 31, 3e9, 1 << 32, 1e20} {
		words = append(words, math.Float32bits(x))
	}
	for _, word := range words {
		words = append(words, word|ir.SignBit)
	}
	return words
}

// hostileOperands has every pair of edge words, pairs whose product or quotient is about the smallest
// normal number, and ordinary values.
func hostileOperands() (words []uint32) {
	const eachKind = 1024
	random, edges := rand.New(rand.NewPCG(1, 2)), EdgeWords()
	add := func(a, b, c uint32) { words = append(words, a, b, c, 0) }
	ordinary := func() uint32 { return math.Float32bits(float32(random.NormFloat64())) }
	for _, a := range edges {
		for _, b := range edges {
			add(a, b, edges[random.IntN(len(edges))])
		}
	}
	for range eachKind {
		a, nudge := ordinary(), random.Uint32N(3)-1
		x := float64(math.Float32frombits(a))
		add(a-63<<23, math.Float32bits(float32(0x1p-63/x))+nudge, ordinary())
		add(a-63<<23, math.Float32bits(float32(0x1p63*x))+nudge, ordinary())
		add(ordinary(), ordinary(), ordinary())
		add(random.Uint32(), random.Uint32(), random.Uint32())
	}
	return words
}

// Hostile is the interpreter's run of a shader that tempts drivers, on values that expose them.
var Hostile = sync.OnceValues(func() (*Trajectory, error) {
	operands := hostileOperands()
	const resultWords = 46
	count := len(operands) / 4
	p, err := model.Dispatch{
		Source: &source.File{Name: "hostile.wgsl", Text: hostileSource}, Groups: [3]int{count / 64, 1, 1},
		Words: map[string]int{"operands": len(operands), "hostile": count * resultWords},
	}.Compile()
	if err != nil {
		return nil, err
	}
	return Record(context.Background(), interp.Device{}, Trial{Program: p, Loaded: program.Contents{0: operands}, Steps: 1, Wayward: true})
})
