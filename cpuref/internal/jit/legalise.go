package jit

import (
	"math/bits"

	"github.com/twinsim/twinsim/internal/ir"
)

// legaliser rewrites what vector units cannot do directly.
type legaliser struct {
	ir.Builder
	lanes       int
	interleaved map[*ir.Memory]*ir.Memory
}

func legalise(f *ir.Func, lanes int) *ir.Func {
	l := &legaliser{lanes: lanes, interleaved: map[*ir.Memory]*ir.Memory{}}
	l.Inline(f, l.rewrite)
	return l.Finish()
}

func (l *legaliser) rewrite(in *ir.Inst) *ir.Inst {
	x := in.Args[0]
	switch in.Op {
	case ir.UDiv, ir.URem, ir.UShr, ir.And:
		return l.divideLanes(in)
	case ir.UToF:
		upper := l.Op(ir.FMul, l.Op(ir.SToF, l.With(ir.UShr, x, 16)), ir.Float(1<<16))
		return l.Op(ir.FAdd, upper, l.Op(ir.SToF, l.With(ir.And, x, 0xffff)))
	case ir.FToS:
		return l.Op(ir.Select, l.Op(ir.FEq, x, x), l.Op(ir.FToS, l.Op(ir.FMin, x, ir.Float(ir.MaxI32Float))), ir.Word(0))
	case ir.FToU:
		return l.toUnsigned(x)
	case ir.Atomic:
		if in.Kind == ir.AtomicLoad {
			return l.Load(in.Mem, x, int(in.Imm), in.Args[1])
		}
	case ir.Load, ir.Store:
		if in.Mem.Space == ir.Private {
			l.interleave(in)
		}
	}
	return nil
}

// interleave gives each lane its own copy of private memory, word by word, so that one index is one vector.
func (l *legaliser) interleave(in *ir.Inst) {
	if l.interleaved[in.Mem] == nil {
		wide := *in.Mem
		wide.Words *= l.lanes
		l.interleaved[in.Mem] = &wide
	}
	in.Mem, in.Imm = l.interleaved[in.Mem], in.Imm*uint32(l.lanes)
	in.Args[0] = l.Op(ir.Add, l.With(ir.Mul, in.Args[0], l.lanes), l.Input(ir.Lane))
}

func (l *legaliser) toUnsigned(x *ir.Inst) *ir.Inst {
	x = l.Op(ir.FMin, l.Op(ir.FMax, x, ir.Float(0)), ir.Float(ir.MaxU32Float))
	large := l.Op(ir.FLe, ir.Float(1<<31), x)
	rest := l.Op(ir.FSub, x, l.Op(ir.Select, large, ir.Float(1<<31), ir.Word(0)))
	return l.Op(ir.Or, l.Op(ir.FToS, rest), l.Op(ir.Select, large, ir.Word(ir.SignBit), ir.Word(0)))
}

// gangStart recognises the sum of a multiple of the gang's width and the lane.
func (l *legaliser) gangStart(x *ir.Inst) (start, lane *ir.Inst) {
	for i := 0; i < 2 && x.Op == ir.Add; i++ {
		start, lane = x.Args[i], x.Args[1-i]
		if lane.Op == ir.Input && ir.InputKind(lane.Imm) == ir.Lane && 1<<ir.Alignment(start) >= l.lanes {
			return start, lane
		}
	}
	return nil, nil
}

// divideLanes handles quotients and remainders. Where a gang cannot straddle a multiple of the divisor,
// the quotient is the same in every lane.
func (l *legaliser) divideLanes(in *ir.Inst) *ir.Inst {
	x, y, lanes := in.Args[0], in.Args[1], uint32(l.lanes)
	start, lane := l.gangStart(x)
	whole := start != nil && y.Op == ir.Const
	switch {
	case whole && in.Op == ir.UShr && 1<<(y.Imm&31) >= lanes:
		return l.Op(ir.UShr, start, y)
	case whole && in.Op == ir.And && y.Imm%lanes == lanes-1:
		return l.Op(ir.Add, l.Op(ir.And, start, y), lane)
	case in.Op == ir.UShr, in.Op == ir.And:
		return nil
	}
	if y = l.With(ir.UMax, y, 1); !whole || y.Imm%lanes != 0 {
		start = x
	}
	quotient := l.quotient(start, y)
	if in.Op == ir.UDiv {
		return quotient
	}
	return l.Op(ir.Sub, x, l.Op(ir.Mul, quotient, y))
}

// quotient multiplies by a reciprocal: for a constant as Granlund and Montgomery (1994) do, and otherwise
// by one that starts as a float, takes a Newton step, and leaves the quotient at most two short.
func (l *legaliser) quotient(x, y *ir.Inst) *ir.Inst {
	if y.Is(1) {
		return x
	}
	if y.Op == ir.Const {
		width := bits.Len32(y.Imm - 1)
		high := l.Op(ir.MulHigh, x, ir.Word(uint32((1<<width-uint64(y.Imm))<<32/uint64(y.Imm)+1)))
		return l.With(ir.UShr, l.Op(ir.Add, high, l.With(ir.UShr, l.Op(ir.Sub, x, high), 1)), width-1)
	}
	asFloat := l.rewrite(&ir.Inst{Op: ir.UToF, Args: [4]*ir.Inst{y}})
	reciprocal := l.toUnsigned(l.Op(ir.FDiv, ir.Float(1<<32-1024), asFloat))
	shortfall := l.Op(ir.Mul, l.Op(ir.Sub, ir.Word(0), y), reciprocal)
	reciprocal = l.Op(ir.Add, reciprocal, l.Op(ir.MulHigh, reciprocal, shortfall))
	quotient := l.Op(ir.MulHigh, x, reciprocal)
	rest := l.Op(ir.Sub, x, l.Op(ir.Mul, quotient, y))
	for range 2 {
		done := l.Op(ir.ULt, rest, y)
		quotient, rest = l.Op(ir.Select, done, quotient, l.With(ir.Add, quotient, 1)), l.Op(ir.Select, done, rest, l.Op(ir.Sub, rest, y))
	}
	return quotient
}
