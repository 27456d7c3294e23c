package jit

import (
	"math"
	"math/bits"

	"github.com/twinsim/twinsim/internal/ir"
)

// pattern is how much is known of the differences between a value's lanes.
type pattern uint8

const (
	irregular pattern = iota
	likely            // they mostly rise by the stride, which is worth testing for
	certain           // they rise by the stride
)

// value is an IR value in machine terms.
type value struct {
	vector reg
	// scalar is lane 0, if the pattern is certain.
	scalar  reg
	pattern pattern
	stride  uint32
}

func (v value) uniform() bool { return v.pattern == certain && v.stride == 0 }

// selector turns optimised, legal IR into a listing in which each lane is one invocation.
type selector struct {
	listing
	target *target
	shared func(*ir.Memory) bool
	// varying values differ between lanes. Those inVector are computed in vector registers, whether they vary or not.
	varying, inVector ir.Divergence

	values, vars []value
	words        map[uint32]reg
	ramps        map[[2]uint32]reg
	pointers     map[*ir.Memory]reg
	written      map[*ir.Memory]bool
	useCounts    []int32
	heirs        map[*ir.Var]*ir.Var
	flow
	memo
}

func selectInstructions(f *ir.Func, t *target, shared func(*ir.Memory) bool) *selector {
	perLane := func(in *ir.Inst) bool {
		return in.Op == ir.Atomic || in.Op == ir.Input && ir.InputKind(in.Imm) == ir.Lane
	}
	s := &selector{
		target: t, shared: shared, useCounts: f.UseCounts(),
		varying: ir.FindDivergence(f, perLane),
		values:  make([]value, f.Insts), vars: make([]value, f.Vars),
		words: map[uint32]reg{}, ramps: map[[2]uint32]reg{}, pointers: map[*ir.Memory]reg{}, written: map[*ir.Memory]bool{},
	}
	// Loads and integer arithmetic are likely to go into an address, which needs them as scalars.
	s.inVector = ir.Spread(f, func(in *ir.Inst) bool { return s.varying.Varies(in) || in.Op.ReadsFloats() || in.Op.MakesFloat() }, func(in *ir.Inst) bool {
		return in.Op == ir.Load || in.Op >= ir.Add && in.Op <= ir.MulHigh || in.Op >= ir.Shl && in.Op <= ir.SMax
	})
	s.heirs = findHeirs(f, s.varying)
	s.instructions, s.registers = make([]instruction, 0, 2*f.Insts), make([]register, frameReg+1, 2*f.Insts+8)
	s.registers[contextReg].physical, s.registers[frameReg].physical = t.context, t.frame
	s.context, s.frameBytes = make([]uint32, contextHeader/4), frameHeader
	for _, use := range f.Uses() {
		if s.written[use.Memory] = use.Written; use.Space == ir.Private {
			s.pointers[use.Memory] = s.preset(frameReg, s.frameSlot())
		} else {
			s.pointers[use.Memory] = s.preset(contextReg, s.contextSlot(nil))
		}
	}
	s.block(f.Body, 0)
	s.emit(instruction{op: opFinish})
	s.dropUnused()
	if s.shortenLoops(); t.peephole != nil {
		t.peephole(&s.listing)
	}
	return s
}

func (s *selector) preset(base reg, offset int) reg {
	return s.newRegister(register{preset: true, base: base, offset: offset})
}

func (s *selector) word(word uint32) reg {
	if s.words[word] == 0 {
		s.words[word] = s.newRegister(register{constant: true, word: word})
	}
	return s.words[word]
}

// ramp is the constant vector first, first+stride, and so on.
func (s *selector) ramp(first, stride uint32) reg {
	key := [2]uint32{first, stride}
	if s.ramps[key] == 0 {
		contents := make([]uint32, s.target.lanes)
		for lane := range contents {
			contents[lane] = first + uint32(lane)*stride
		}
		s.ramps[key] = s.newRegister(register{vector: true, preset: true, base: contextReg, offset: s.contextSlot(contents)})
	}
	return s.ramps[key]
}

func (s *selector) splat(word uint32) reg { return s.ramp(word, 0) }

func (s *selector) of(in *ir.Inst) value {
	switch {
	case in == nil:
		return value{pattern: certain}
	case in.Op == ir.Const:
		return value{vector: s.splat(in.Imm), scalar: s.word(in.Imm), pattern: certain}
	}
	return s.values[in.ID]
}

func (s *selector) fromScalar(scalar reg) value {
	return value{vector: s.define(true, instruction{op: opSplat, a: scalar}), scalar: scalar, pattern: certain}
}

func (s *selector) firstLane(vector reg) reg {
	return s.define(false, instruction{op: opFirstLane, a: vector})
}

func (s *selector) fromUniformVector(vector reg) value {
	return value{vector: vector, scalar: s.firstLane(vector), pattern: certain}
}

func (s *selector) input(kind ir.InputKind) value {
	switch kind {
	case ir.Lane:
		return value{vector: s.ramp(0, 1), scalar: s.word(0), pattern: certain, stride: 1}
	case ir.Gang:
		return s.fromScalar(s.preset(frameReg, gangAt))
	}
	return s.fromScalar(s.preset(contextReg, inputsAt+8*int(kind)))
}

func (s *selector) pure(in *ir.Inst) value {
	a, b, c := s.of(in.Args[0]), s.of(in.Args[1]), s.of(in.Args[2])
	switch {
	case s.varying.Varies(in):
		v := s.followStride(in, a, b, c)
		v.vector = s.vectorOp(in, a.vector, b.vector, c.vector)
		return v
	case s.inVector.Varies(in):
		return s.fromUniformVector(s.vectorOp(in, a.vector, b.vector, c.vector))
	case in.Op == ir.Select:
		return s.fromScalar(s.choose(a.scalar, b.scalar, c.scalar))
	case in.Op == ir.Not:
		return s.fromScalar(s.op(ir.Xor, a.scalar, s.word(ir.True)))
	}
	return s.fromScalar(s.scalarOp(in.Op, a.scalar, b.scalar))
}

func (s *selector) scalarOp(op ir.Op, a, b reg) reg {
	x, y := s.registers[a], s.registers[b]
	switch {
	case x.constant && y.constant:
		return s.word(ir.Eval(op, x.word, y.word, 0))
	case op == ir.Add && a == s.word(0):
		return b
	case op == ir.Add && b == s.word(0):
		return a
	case op == ir.Mul && y.constant && bits.OnesCount32(y.word) == 1:
		return s.op(ir.Shl, a, s.word(uint32(bits.TrailingZeros32(y.word))))
	}
	return s.op(op, a, b)
}

// followStride works out the pattern of a varying value. Wrapping and clamping keep it in most gangs.
func (s *selector) followStride(in *ir.Inst, a, b, c value) value {
	known, op := min(a.pattern, b.pattern), in.Op
	byConstant := in.Args[1] != nil && in.Args[1].Op == ir.Const
	switch {
	case op == ir.Add, op == ir.Sub, op == ir.Mul && byConstant:
		v := value{pattern: known, stride: ir.Eval(op, a.stride, b.stride, 0)}
		if op == ir.Mul {
			v.stride = a.stride * in.Args[1].Imm
		}
		if known == certain {
			v.scalar = s.scalarOp(op, a.scalar, b.scalar)
		}
		return v
	case op == ir.Select && min(b.pattern, c.pattern) >= likely && max(b.stride, c.stride) == 1:
		return value{pattern: likely, stride: 1}
	case min(known, c.pattern) == irregular:
	case a.stride|b.stride|c.stride == 0:
		return value{pattern: likely}
	case op >= ir.UMin && op <= ir.SMax, op == ir.And && byConstant && in.Args[1].Imm&15 == 15:
		return value{pattern: likely, stride: max(a.stride, b.stride)}
	case a.stride != 1 || b.stride != 0:
	case op == ir.MulHigh, op == ir.UShr:
		return value{pattern: likely}
	}
	return value{}
}

func (s *selector) shift(op ir.Op, a reg, by uint32) reg {
	if by%32 == 0 {
		return a
	}
	return s.define(true, instruction{op: opShift, alu: op, a: a, imm: int32(by % 32)})
}

// signFlipped maps unsigned order onto signed order.
func (s *selector) signFlipped(in *ir.Inst) reg {
	if in.Op == ir.Const {
		return s.splat(in.Imm ^ ir.SignBit)
	}
	return s.op(ir.Xor, s.of(in).vector, s.splat(ir.SignBit))
}

func (s *selector) vectorOp(in *ir.Inst, a, b, c reg) reg {
	x, y, op := in.Args[0], in.Args[1], in.Op
	isShift := op == ir.Shl || op == ir.UShr || op == ir.SShr
	switch {
	case op == ir.Not:
		return s.op(ir.Xor, a, s.splat(ir.True))
	case op == ir.And && y.Op == ir.Not:
		return s.andNot(a, s.of(y.Args[0]).vector)
	case op == ir.And && x.Op == ir.Not:
		return s.andNot(b, s.of(x.Args[0]).vector)
	case op == ir.Select && y.Is(0):
		return s.andNot(c, a)
	case op == ir.Select && in.Args[2].Is(0):
		return s.op(ir.And, a, b)
	case op == ir.Select:
		return s.choose(a, b, c)
	case op == ir.ULt:
		return s.op(ir.SLt, s.signFlipped(x), s.signFlipped(y))
	case op == ir.Mul && y.Op == ir.Const && bits.OnesCount32(y.Imm) == 1:
		return s.shift(ir.Shl, a, uint32(bits.TrailingZeros32(y.Imm)))
	case isShift && y.Op == ir.Const:
		return s.shift(op, a, y.Imm)
	case isShift:
		return s.op(op, a, s.op(ir.And, b, s.splat(31)))
	case op == ir.FMin, op == ir.FMax:
		return s.extreme(op, a, b, y)
	case op == ir.FMul && s.target.flushesEarly && (y.Op != ir.Const || y.Imm&^ir.SignBit < math.Float32bits(1)):
		return s.productFlushedLate(a, b)
	}
	return s.op(op, a, b)
}

// extreme builds the contract's min or max from the processor's, which gives its second operand for a NaN or a tie.
func (s *selector) extreme(op ir.Op, a, b reg, second *ir.Inst) reg {
	join, losingZero := ir.Or, uint32(0)
	if op == ir.FMax {
		join, losingZero = ir.And, ir.SignBit
	}
	if second.Op == ir.Const && !ir.IsNaN(second.Imm) && ir.Flush(second.Imm) != losingZero {
		return s.op(op, a, s.splat(ir.Flush(second.Imm)))
	}
	a = s.choose(s.op(ir.FEq, a, a), a, b)
	b = s.choose(s.op(ir.FEq, b, b), b, a)
	return s.op(join, s.op(op, a, b), s.op(op, b, a))
}

// productFlushedLate rescues the products that round up to the smallest normal number.
func (s *selector) productFlushedLate(a, b reg) reg {
	const smallestNormal, twiceThat = 0x00800000, 0x01000000
	doubled := s.op(ir.FMul, s.op(ir.FAdd, a, a), b)
	atEdge := s.op(ir.Eq, s.op(ir.And, doubled, s.splat(^ir.SignBit)), s.splat(twiceThat))
	return s.op(ir.Or, s.op(ir.FMul, a, b), s.op(ir.And, atEdge, s.splat(smallestNormal)))
}
