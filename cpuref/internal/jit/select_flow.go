package jit

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
)

// flow is where selection stands in the control flow. A block that touches memory runs only while some lane is active.
type flow struct {
	// mask holds the active lanes, or is zero when all are.
	mask reg
	// alive holds the lanes that have not left the innermost loop, or is zero when all leave together.
	alive reg
	exit  label
	// overwrites is set in the first arm of a branch, where no lane has given a merged Var its value yet.
	overwrites bool
}

func (s *selector) maskBits(mask reg) reg {
	return s.define(false, instruction{op: opMaskBits, a: mask})
}

func (s *selector) skipIfNone(mask reg, to label) {
	s.branch(ir.Eq, s.maskBits(mask), s.word(0), true, to)
}

func (s *selector) allLanes() reg { return s.word(1<<s.target.lanes - 1) }

func (s *selector) skipUnlessAll(mask reg, to label) {
	s.branch(ir.Eq, s.maskBits(mask), s.allLanes(), false, to)
}

// both is the conjunction of two masks, either of which may stand for all lanes.
func (s *selector) both(a, b reg) reg {
	if a == 0 || b == 0 {
		return a + b
	}
	return s.op(ir.And, a, b)
}

// block selects a block. Control goes to deserted when all its lanes have left the loop.
func (s *selector) block(block []*ir.Inst, deserted label) {
	defer s.forgetSince(len(s.remembered))
	for len(block) > 0 {
		in, done := block[0], 1
		switch in.Op {
		case ir.Input:
			s.values[in.ID] = s.input(ir.InputKind(in.Imm))
		case ir.Load:
			s.values[in.ID] = s.load(in)
		case ir.Store:
			done = s.store(block)
		case ir.Atomic:
			s.values[in.ID] = s.atomic(in)
		case ir.Get:
			s.values[in.ID] = s.get(in.Var)
		case ir.Set:
			done = s.set(block)
		case ir.If:
			if s.conditional(in); s.alive != 0 && breaks(block[:1]) {
				if s.mask != s.alive {
					s.mask = s.both(s.mask, s.alive)
				}
				s.skipIfNone(s.mask, deserted)
			}
		case ir.Loop:
			s.loop(in)
		case ir.Break:
			s.leave()
		case ir.Barrier:
			s.epoch++
			s.emit(instruction{op: opBarrier})
		default:
			s.values[in.ID] = s.pure(in)
		}
		block = block[done:]
	}
}

func breaks(block []*ir.Inst) bool {
	return slices.ContainsFunc(block, func(in *ir.Inst) bool {
		return in.Op == ir.Break || in.Op == ir.If && (breaks(in.Body) || breaks(in.Else))
	})
}

func (s *selector) leave() {
	if s.alive == 0 {
		s.jump(s.exit)
		return
	}
	s.emit(instruction{op: opAndNot, dst: s.alive, a: s.alive, b: s.mask})
}

// home gives the register of a Var.
func (s *selector) home(v *ir.Var) reg {
	held := &s.vars[v.ID]
	if first := s.heirs[v]; first != nil {
		held.vector = s.home(first)
	} else if held.vector == 0 {
		held.vector = s.newRegister(register{vector: s.inVector.VarVaries(v), mutable: true})
	}
	return held.vector
}

func (s *selector) get(v *ir.Var) value {
	switch home := s.home(v); {
	case s.varying.VarVaries(v):
		return s.vars[v.ID]
	case s.inVector.VarVaries(v):
		return s.fromUniformVector(home)
	default:
		return s.fromScalar(home)
	}
}

// set does the Sets at the start of block all at once, since a Get is the Var's own register.
func (s *selector) set(block []*ir.Inst) (count int) {
	targets := map[reg]bool{}
	for ; count < len(block) && block[count].Op == ir.Set; count++ {
		if in := block[count]; s.of(in.Args[0]).vector != s.home(in.Var) {
			targets[s.home(in.Var)] = true
		}
	}
	sources := make([]reg, count)
	for i, in := range block[:count] {
		v := s.of(in.Args[0])
		if sources[i] = v.scalar; s.inVector.VarVaries(in.Var) {
			sources[i] = v.vector
		}
		if targets[sources[i]] {
			sources[i] = s.copyOf(sources[i])
		}
		if held := &s.vars[in.Var.ID]; v.pattern >= likely && v.stride == 1 {
			held.pattern, held.stride = likely, 1
		}
	}
	for i, in := range block[:count] {
		home, merge := s.home(in.Var), in.Var.Merge
		switch whole := in.Var.Carried || !s.varying.Varies(merge) || merge.Op == ir.If && s.overwrites; {
		case sources[i] == home:
		case whole && s.heirs[in.Var] == nil, s.mask == 0: // an heir's idle lanes still hold another Var's values
			s.move(home, sources[i])
		default:
			s.emit(instruction{op: opArithmetic, alu: ir.Select, dst: home, a: s.mask, b: sources[i], c: home})
		}
	}
	return count
}

// branchOn jumps when a uniform condition comes out as wanted.
func (s *selector) branchOn(condition *ir.Inst, wanted bool, to label) {
	if op := condition.Op; (op == ir.Eq || op == ir.ULt || op == ir.SLt) && !s.inVector.Varies(condition) {
		s.branch(op, s.of(condition.Args[0]).scalar, s.of(condition.Args[1]).scalar, wanted, to)
		return
	}
	s.branch(ir.Eq, s.of(condition).scalar, s.word(0), !wanted, to)
}

func (s *selector) conditional(in *ir.Inst) {
	outer := s.flow
	defer func() { s.flow = outer }()
	if s.varying.Varies(in) {
		condition := s.of(in.Args[0]).vector
		s.maskedArm(in.Body, s.both(outer.mask, condition), true)
		if outer.mask == 0 {
			s.maskedArm(in.Else, s.op(ir.Xor, condition, s.splat(ir.True)), false)
		} else {
			s.maskedArm(in.Else, s.andNot(outer.mask, condition), false)
		}
		return
	}
	otherwise, end := s.newLabel(), s.newLabel()
	if len(in.Body) == 0 || len(in.Else) == 0 {
		s.branchOn(in.Args[0], len(in.Body) == 0, end)
		s.block(slices.Concat(in.Body, in.Else), end)
		s.place(end)
		return
	}
	s.branchOn(in.Args[0], false, otherwise)
	s.block(in.Body, end)
	s.jump(end)
	s.place(otherwise)
	s.flow = outer
	s.block(in.Else, end)
	s.place(end)
}

// maskedArm skips an arm that no lane takes, unless running it costs less than a mispredicted branch.
func (s *selector) maskedArm(arm []*ir.Inst, mask reg, first bool) {
	const cheap = 10
	end := s.newLabel()
	if len(arm) > cheap || slices.ContainsFunc(arm, func(in *ir.Inst) bool { return !in.Op.Pure() && in.Op != ir.Set && in.Op != ir.Break }) {
		s.skipIfNone(mask, end)
	}
	s.mask, s.overwrites = mask, first
	s.block(arm, end)
	s.place(end)
}

func (s *selector) loop(in *ir.Inst) {
	outer, top := s.flow, s.newLabel()
	s.alive, s.exit = 0, s.newLabel()
	if s.varying.Varies(in) {
		if s.mask == 0 {
			s.mask = s.splat(ir.True)
		}
		s.alive = s.copyOf(s.mask)
		s.mask = s.alive
		s.reserveResults(in, in.Body)
	}
	s.epoch++
	s.place(top)
	start := len(s.instructions)
	s.block(in.Body, s.exit)
	if breaksAtEnd := len(in.Body) > 0 && in.Body[len(in.Body)-1].Op == ir.Break; !breaksAtEnd {
		s.emit(instruction{op: opRepeat, label: top, imm: int32(min(len(s.instructions)-start+1, fuel))})
	}
	s.place(s.exit)
	s.flow = outer
}

// reserveResults makes the Vars that collect a loop's results, lane by lane, live throughout it.
func (s *selector) reserveResults(loop *ir.Inst, block []*ir.Inst) {
	for _, in := range block {
		if in.Op == ir.Set && in.Var.Merge == loop && !in.Var.Carried && s.vars[in.Var.ID].vector == 0 {
			s.move(s.home(in.Var), s.splat(0))
		}
		if in.Op == ir.If {
			s.reserveResults(loop, in.Body)
			s.reserveResults(loop, in.Else)
		}
	}
}
