package interp

import (
	"context"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/internal/ir"
)

// machine runs the dispatches of one step.
type machine struct {
	ctx        context.Context
	buffers    *host.Buffers
	seed, step uint32
	reversed   bool
	checker    *checker
	tracer     *tracer
	turns      int
}

// invocation is the state of one invocation between barriers.
type invocation struct {
	next      int
	registers []uint32
	memories  [][]uint32
	inputs    [ir.Seed + 1]uint32
}

func (v *invocation) global() [3]uint32 { return [3]uint32(v.inputs[ir.GlobalX:]) }

func unflatten(index int, extent [3]int) [3]int {
	return [3]int{index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]}
}

func (v *invocation) place(k *ir.Kernel, group, local int) {
	groupID, localID := unflatten(group, k.Groups), unflatten(local, k.Size)
	for axis := range ir.InputKind(3) {
		v.inputs[ir.GroupX+axis], v.inputs[ir.LocalX+axis] = uint32(groupID[axis]), uint32(localID[axis])
		v.inputs[ir.GlobalX+axis] = uint32(groupID[axis]*k.Size[axis] + localID[axis])
	}
	v.next, v.inputs[ir.LocalIndex] = 0, uint32(local)
}

// invocations gives as many invocations as must be alive at once, bound to this step's buffers.
func (m *machine) invocations(code *bytecode) []*invocation {
	for len(code.idle) == 0 || code.hasBarrier && len(code.idle) < code.Invocations() {
		v := &invocation{registers: append(make([]uint32, code.Insts+code.Vars), code.constants...)}
		for i, use := range code.memories {
			words := use.Data
			switch {
			case use.Space == ir.Workgroup && len(code.idle) > 0:
				words = code.idle[0].memories[i]
			case use.Space == ir.Workgroup, use.Space == ir.Private:
				words = make([]uint32, use.Words)
			}
			v.memories = append(v.memories, words)
		}
		code.idle = append(code.idle, v)
	}
	for _, v := range code.idle {
		v.inputs[ir.Step], v.inputs[ir.Seed] = m.step, m.seed
		for i, use := range code.memories {
			if use.Space == ir.Storage {
				v.memories[i] = m.buffers.Words(use.Buffer)
			}
		}
	}
	return code.idle
}

func (m *machine) inOrder(i, count int) int {
	if m.reversed {
		return count - 1 - i
	}
	return i
}

func (m *machine) dispatch(code *bytecode) error {
	invocations := m.invocations(code)
	m.checker.startDispatch(code, m.step)
	m.tracer.startDispatch(code, m.step)
	for i := range code.GroupCount() {
		if err := m.workgroup(code, invocations, m.inOrder(i, code.GroupCount())); err != nil {
			return err
		}
	}
	return nil
}

// workgroup runs each invocation up to the next barrier, round after round.
func (m *machine) workgroup(code *bytecode, invocations []*invocation, group int) error {
	for i, use := range code.memories {
		if use.Space == ir.Workgroup {
			clear(invocations[0].memories[i])
		}
	}
	for first, waiting := true, true; waiting; first = false {
		m.checker.startRound(group, first)
		for i := range code.Invocations() {
			local := m.inOrder(i, code.Invocations())
			v := invocations[local%len(invocations)]
			if first {
				v.place(code.Kernel, group, local)
			}
			waiting = m.resume(code, v)
		}
		if err := m.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// resume runs an invocation, and reports whether it stopped at a barrier.
func (m *machine) resume(code *bytecode, v *invocation) bool {
	const turnsBetweenPolls = 1 << 10
	r := v.registers
	for next := v.next; next < len(code.instructions); {
		in := &code.instructions[next]
		switch next++; in.op {
		case ir.Input:
			r[in.result] = v.inputs[in.Imm]
		case ir.Get, ir.Set:
			r[in.result] = r[in.a]
		case ir.Load, ir.Store, ir.Atomic:
			if m.checker != nil {
				m.checker.access(v, next-1)
			}
			r[in.result] = access(in, r, v.memories[in.target])
		case ir.If:
			if r[in.a] == 0 {
				next = int(in.target)
			}
		case ir.Loop:
			if m.turns++; m.turns%turnsBetweenPolls == 0 && m.ctx.Err() != nil {
				return false
			}
			next = int(in.target)
		case ir.Break:
			next = int(in.target)
		case ir.Barrier:
			v.next = next
			return true
		case ir.Note:
			m.tracer.note(v, in.Inst, r[in.a])
		default:
			r[in.result] = ir.Eval(in.op, r[in.a], r[in.b], r[in.c])
		}
	}
	return false
}

func access(in *instruction, r, memory []uint32) (old uint32) {
	if r[in.b] == 0 {
		return 0
	}
	word := &memory[r[in.a]+in.Imm]
	switch old = *word; {
	case in.op == ir.Store, in.Kind == ir.AtomicExchange, in.Kind == ir.AtomicCompareExchange && old == r[in.d]:
		*word = r[in.c]
	case in.Kind >= ir.AtomicAdd:
		*word = ir.Eval(ir.Combiner[in.Kind], old, r[in.c], 0)
	}
	return old
}
