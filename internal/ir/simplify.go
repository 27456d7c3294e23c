package ir

import "math/bits"

func commutes(op Op) bool {
	switch op {
	case Add, Mul, And, Or, Xor, UMin, UMax, SMin, SMax, Eq, FEq, FAdd, FMul, FMin, FMax:
		return true
	}
	return false
}

func (o *optimizer) op2(op Op, a, b *Inst) *Inst { return o.op(op, a, b, nil) }

func (o *optimizer) not(a *Inst) *Inst { return o.op(Not, a, nil, nil) }

// op returns the simplest value equal to an operation. Float arithmetic is never regrouped.
func (o *optimizer) op(op Op, a, b, c *Inst) *Inst {
	if folded := fold(op, [4]*Inst{a, b, c}); folded != nil {
		return o.lookup(folded)
	}
	if commutes(op) && (a.Op == Const || b.Op != Const && b.ID < a.ID) {
		a, b = b, a
	}
	var simpler *Inst
	switch {
	case op == Select:
		simpler = o.simplifySelect(o.decided(a), b, c)
	case op == Not && a.Op == Not:
		simpler = a.Args[0]
	case op == UToF && o.spanOf(a).high < SignBit:
		op = SToF
	case op == Eq || op == ULt || op == SLt:
		simpler = o.simplifyComparison(op, a, b)
	case b != nil && b.Op == Const:
		simpler = o.simplifyByConstant(op, a, b.Imm)
	case a == b && (op == And || op == Or):
		simpler = a
	case a == b && (op == Sub || op == Xor):
		simpler = o.lookup(&Inst{Op: Const, Bool: a.Bool})
	}
	if simpler != nil {
		return simpler
	}
	return o.share(expression{op: op, a: a, b: b, c: c})
}

func (o *optimizer) simplifySelect(condition, a, b *Inst) *Inst {
	switch {
	case condition.Is(True) || a == b:
		return a
	case condition.Is(0):
		return b
	case condition.Op == Not:
		return o.op(Select, condition.Args[0], b, a)
	case a.Op == Select && a.Args[0] == condition:
		return o.op(Select, condition, a.Args[1], b)
	case b.Op == Select && b.Args[0] == condition:
		return o.op(Select, condition, a, b.Args[2])
	case !a.Bool:
		return nil
	case a.Is(True) || a == condition:
		return o.op2(Or, condition, b)
	case b.Is(0) || b == condition:
		return o.op2(And, condition, a)
	case a.Is(0):
		return o.op2(And, o.not(condition), b)
	case b.Is(True):
		return o.op2(Or, o.not(condition), a)
	}
	return nil
}

func (o *optimizer) simplifyComparison(op Op, a, b *Inst) *Inst {
	if a == b {
		return Truth(op == Eq)
	}
	if op == Eq && b.Op == Const && a.Op == Select && a.Args[1].Op == Const && a.Args[2].Op == Const {
		return o.op(Select, a.Args[0], Truth(a.Args[1] == b), Truth(a.Args[2] == b))
	}
	x, y := o.spanOf(a), o.spanOf(b)
	switch {
	case op == SLt && max(x.high, y.high) >= SignBit:
	case op == Eq && (x.high < y.low || y.high < x.low), op != Eq && x.low >= y.high:
		return No
	case op != Eq && x.high < y.low:
		return Yes
	}
	return nil
}

func (o *optimizer) simplifyByConstant(op Op, a *Inst, k uint32) *Inst {
	powerOfTwo := k&(k-1) == 0
	switch op {
	case Add:
		if k == 0 {
			return a
		}
		if a.Op == Add && a.Args[1].Op == Const {
			return o.op2(Add, a.Args[0], o.word(a.Args[1].Imm+k))
		}
	case Sub:
		return o.op2(Add, a, o.word(-k))
	case Mul:
		return o.simplifyProduct(a, k)
	case UDiv:
		switch {
		case k <= 1:
			return a
		case o.spanOf(a).high < k:
			return o.word(0)
		case powerOfTwo:
			return o.op2(UShr, a, o.word(uint32(bits.TrailingZeros32(k))))
		}
	case URem:
		switch {
		case powerOfTwo:
			return o.op2(And, a, o.word(max(k, 1)-1))
		case o.spanOf(a).high < k:
			return a
		case uint64(o.spanOf(a).high) < 2*uint64(k): // the usual periodic wrap
			return o.op2(UMin, a, o.op2(Sub, a, o.word(k)))
		}
	case And, Or, Xor:
		return o.simplifyBits(op, a, k)
	case Shl:
		return o.op2(Mul, a, o.word(1<<(k&31)))
	case UShr, SShr:
		switch high := o.spanOf(a).high; {
		case k&31 == 0:
			return a
		case high < SignBit && high>>(k&31) == 0:
			return o.word(0)
		}
	case UMin, SMin:
		if o.spanOf(a).high <= k && (op == UMin || k < SignBit) {
			return a
		}
	case UMax, SMax:
		if s := o.spanOf(a); s.low >= k && (op == UMax || s.high < SignBit) {
			return a
		}
	case FDiv:
		// The reciprocal of a power of two is exact.
		if exponent := k >> 23 & 0xff; k<<9 == 0 && exponent >= 1 && exponent <= 253 {
			return o.op2(FMul, a, o.word(k&SignBit|(254-exponent)<<23))
		}
	}
	return nil
}

func (o *optimizer) simplifyProduct(a *Inst, k uint32) *Inst {
	switch {
	case k == 0:
		return o.word(0)
	case k == 1:
		return a
	case a.Op == Mul && a.Args[1].Op == Const:
		return o.op2(Mul, a.Args[0], o.word(a.Args[1].Imm*k))
	case a.Op == Add && a.Args[1].Op == Const: // brings the constant out, where an access can absorb it
		return o.op2(Add, o.op2(Mul, a.Args[0], o.word(k)), o.word(a.Args[1].Imm*k))
	}
	return nil
}

func (o *optimizer) simplifyBits(op Op, a *Inst, k uint32) *Inst {
	switch {
	case op == And && k == True, op != And && k == 0:
		return a
	case op == And && k == 0, op == Or && k == True:
		return o.lookup(&Inst{Op: Const, Imm: k, Bool: a.Bool})
	case op == Xor && a.Bool:
		return o.not(a)
	case op == And && k&(k+1) == 0 && o.spanOf(a).high <= k:
		return a
	}
	return nil
}
