package model

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// These stages examine the state on the device, so that it need not be read.

// isKind tells whether a word of a buffer has one of some kinds.
func isKind(b *ir.Builder, buffer program.Buffer, word *ir.Inst, wanted ...byte) *ir.Inst {
	table := &ir.Memory{Name: "kinds", Space: ir.Table, Words: buffer.Stride, Stride: 1}
	for _, kind := range buffer.Kinds() {
		table.Data = append(table.Data, map[bool]uint32{true: 1}[slices.Contains(wanted, kind)])
	}
	if slices.Min(table.Data) == slices.Max(table.Data) {
		return ir.Truth(table.Data[0] == 1)
	}
	return b.With(ir.Eq, b.Load(table, b.With(ir.URem, word, buffer.Stride), 0, ir.Yes), 1)
}

func accumulate(b *ir.Builder, kind ir.AtomicKind, mem *ir.Memory, word int, value *ir.Inst) {
	b.Emit(&ir.Inst{Op: ir.Atomic, Kind: kind, Mem: mem, Args: [4]*ir.Inst{ir.Word(word), ir.Yes, value}})
}

// addScreen looks for NaN and infinity.
func (a *assembler) addScreen() {
	const exponentBits = 0x7f800000
	state := a.program.State()
	faults := a.scratch("(faults)", len(a.program.Buffers)+1)
	a.stage, a.program.Faults = program.Screen, faults.Buffer
	for _, buffer := range state {
		if buffer.AllowNonFinite || !slices.Contains(buffer.Kinds(), 'f') {
			continue
		}
		a.generate("screen "+buffer.Name, buffer.Words, func(b *ir.Builder, i *ir.Inst) {
			b.If(b.With(ir.Eq, b.With(ir.And, b.Load(buffer.Memory, i, 0, ir.Yes), exponentBits), exponentBits), func() {
				b.If(isKind(b, buffer, i, 'f'), func() { accumulate(b, ir.AtomicUMax, faults, buffer.Buffer, b.Op(ir.Xor, i, ir.Word(ir.True))) }, nil)
			}, nil)
		})
	}
}

// mix is one-to-one, with the constants of MurmurHash3's finaliser.
func mix(b *ir.Builder, x *ir.Inst) *ir.Inst {
	fold := func(x *ir.Inst, by int) *ir.Inst { return b.Op(ir.Xor, x, b.With(ir.UShr, x, by)) }
	return fold(b.With(ir.Mul, fold(b.With(ir.Mul, fold(x, 16), 0x85ebca6b), 13), 0xc2b2ae35), 16)
}

// addDigest makes two sums of every scalar mixed with its place. A change to one scalar always changes both.
func (a *assembler) addDigest() {
	const wordsEach = 64
	state, sums := a.program.State(), a.scratch("(digest)", 2)
	a.stage, a.program.Digest = program.Digest, sums.Buffer
	a.generate("clear digest", sums.Words, func(b *ir.Builder, i *ir.Inst) { b.Store(sums, i, 0, ir.Yes, ir.Word(0)) })
	for number, buffer := range state {
		invocations := (buffer.Words + wordsEach - 1) / wordsEach
		a.generate("digest "+buffer.Name, invocations, func(b *ir.Builder, first *ir.Inst) {
			totals := []*ir.Var{b.Declare(ir.Word(0)), b.Declare(ir.Word(0))}
			b.For(ir.Word(0), ir.Word(buffer.Words), invocations, func(start *ir.Inst) {
				i := b.Op(ir.Add, start, first)
				inside := b.With(ir.ULt, i, buffer.Words)
				word := b.Load(buffer.Memory, i, 0, inside)
				isNaN := b.Op(ir.And, isKind(b, buffer, i, 'f'), b.Op(ir.Not, b.Op(ir.FEq, word, word)))
				word = b.Op(ir.Select, isKind(b, buffer, i, 'f', 'i', 'u'), b.Op(ir.Select, isNaN, ir.Word(program.CanonicalNaN), word), ir.Word(0))
				for _, total := range totals {
					word = mix(b, b.Op(ir.Add, word, mix(b, b.With(ir.Xor, b.With(ir.Mul, i, 0x9e3779b9), number+1))))
					b.Set(total, b.Op(ir.Add, b.Get(total), word))
				}
			})
			for i, total := range totals {
				accumulate(b, ir.AtomicAdd, sums, i, b.Get(total))
			}
		})
	}
}
