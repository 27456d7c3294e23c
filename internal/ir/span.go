package ir

import "math/bits"

// span bounds a value taken as unsigned.
type span struct{ low, high uint32 }

var anyWord = span{0, True}

type fact struct {
	value *Inst
	span  span
}

// How far spanOf, assume and Alignment look into an expression.
const searchDepth = 6

// narrowTo records, for the rest of the open scope, that a value lies in a span.
func (o *optimizer) narrowTo(value *Inst, s span) {
	if value.Op == Const {
		return
	}
	before, known := o.facts[value]
	if !known {
		before = anyWord
	}
	if s = (span{max(s.low, before.low), min(s.high, before.high)}); s.low <= s.high {
		o.top().outerFacts = append(o.top().outerFacts, fact{value, before})
		o.facts[value] = s
	}
}

func (o *optimizer) assume(condition *Inst, holds bool) {
	o.assumeWithin(condition, holds, searchDepth)
}

func (o *optimizer) assumeWithin(condition *Inst, holds bool, depth int) {
	o.narrowTo(condition, span{truth(holds), truth(holds)})
	a, b := condition.Args[0], condition.Args[1]
	switch op := condition.Op; {
	case depth == 0:
	case op == Not:
		o.assumeWithin(a, !holds, depth-1)
	case op == And && holds, op == Or && !holds:
		o.assumeWithin(a, holds, depth-1)
		o.assumeWithin(b, holds, depth-1)
	case op == SLt && !holds && o.spanOf(b).high < SignBit:
		o.narrowTo(a, span{o.spanOf(b).low, SignBit - 1})
	case op == ULt, op == SLt && max(o.spanOf(a).high, o.spanOf(b).high) < SignBit:
		if x, y := o.spanOf(a), o.spanOf(b); holds {
			o.narrowTo(a, span{0, y.high - 1})
			o.narrowTo(b, span{x.low + 1, True})
		} else {
			o.narrowTo(a, span{y.low, True})
			o.narrowTo(b, span{0, x.high})
		}
	}
}

// decided replaces a condition by a constant where the enclosing branches settle it.
func (o *optimizer) decided(condition *Inst) *Inst {
	if s, known := o.facts[condition]; known && s.low == s.high {
		return Truth(s.low != 0)
	}
	return condition
}

func (o *optimizer) cannotWrap(sum *Inst) bool {
	return uint64(o.spanOf(sum.Args[0]).high)+uint64(o.spanOf(sum.Args[1]).high) <= uint64(True)
}

func (o *optimizer) spanOf(in *Inst) span { return o.spanWithin(in, searchDepth) }

func (o *optimizer) spanWithin(in *Inst, depth int) span {
	if in.Op == Const {
		return span{in.Imm, in.Imm}
	}
	if o.tuning.Literal {
		return anyWord
	}
	s := anyWord
	if depth > 0 {
		s = o.derivedSpan(in, depth-1)
	}
	if known, ok := o.facts[in]; ok && max(s.low, known.low) <= min(s.high, known.high) {
		s = span{max(s.low, known.low), min(s.high, known.high)}
	}
	return s
}

func (o *optimizer) derivedSpan(in *Inst, depth int) span {
	if limit, ok := o.tuning.InputMax[InputKind(in.Imm)]; in.Op == Input && ok {
		return span{0, limit}
	}
	if in.Op == Select {
		a, b := o.spanWithin(in.Args[1], depth), o.spanWithin(in.Args[2], depth)
		return span{min(a.low, b.low), max(a.high, b.high)}
	}
	if in.Op < Add || in.Op > SMax || in.Op == Not {
		return anyWord
	}
	a, b := o.spanWithin(in.Args[0], depth), o.spanWithin(in.Args[1], depth)
	// between holds when both ends wrap the same number of times.
	between := func(low, high uint64) span {
		if low>>32 != high>>32 {
			return anyWord
		}
		return span{uint32(low), uint32(high)}
	}
	signless := max(a.high, b.high) < SignBit
	switch op := in.Op; {
	case op == Add:
		return between(uint64(a.low)+uint64(b.low), uint64(a.high)+uint64(b.high))
	case op == Sub:
		return between(uint64(a.low)-uint64(b.high), uint64(a.high)-uint64(b.low))
	case op == Mul:
		return between(uint64(a.low)*uint64(b.low), uint64(a.high)*uint64(b.high))
	case op == UDiv:
		return span{0, a.high / max(b.low, 1)}
	case op == URem:
		return span{0, min(a.high, max(b.high, 1)-1)}
	case op == And:
		return span{0, min(a.high, b.high)}
	case op == Or, op == Xor:
		return span{0, uint32(1<<bits.Len32(a.high|b.high) - 1)}
	case b.low == b.high && (op == UShr || op == SShr && a.high < SignBit):
		return span{a.low >> (b.low & 31), a.high >> (b.low & 31)}
	case op == UMin && in.Args[1].Op == Add && in.Args[1].Args[0] == in.Args[0] && in.Args[1].Args[1].Op == Const:
		if period := -in.Args[1].Args[1].Imm; uint64(a.high) < 2*uint64(period) {
			return span{0, period - 1}
		}
	case op == UMin, op == SMin && signless:
		return span{min(a.low, b.low), min(a.high, b.high)}
	case op == UMax, op == SMax && signless:
		return span{max(a.low, b.low), max(a.high, b.high)}
	case op == SMax && b.high < SignBit:
		return span{b.low, SignBit - 1}
	}
	return anyWord
}

// Alignment is how many low bits of a value are certainly zero.
func Alignment(in *Inst) int { return alignmentWithin(in, searchDepth) }

func alignmentWithin(in *Inst, depth int) int {
	switch {
	case in.Op == Const:
		return bits.TrailingZeros32(in.Imm)
	case depth == 0:
	case in.Op == Add, in.Op == Sub, in.Op == UMin:
		return min(alignmentWithin(in.Args[0], depth-1), alignmentWithin(in.Args[1], depth-1))
	case in.Op == Mul:
		return min(32, alignmentWithin(in.Args[0], depth-1)+alignmentWithin(in.Args[1], depth-1))
	}
	return 0
}
