package exact

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
)

// secrecy tells which values a driver cannot work out at compile time. Any other value is fenced
// before it is used as a float, since a driver that sees a zero folds it and loses its sign.
type secrecy struct {
	insts, vars []bool
}

func (s secrecy) secret(in *ir.Inst) bool { return in.Op != ir.Const && s.insts[in.ID] }

// A constant that is merged with secrets is fenced on the spot, which costs nothing in a loop.
func (s secrecy) mergeable(in *ir.Inst) bool { return in.Op == ir.Const || s.insts[in.ID] }

func (s secrecy) derive(in *ir.Inst) bool {
	switch in.Op {
	case ir.Load:
		return in.Mem.Space == ir.Storage || in.Mem.Trusted
	case ir.Get:
		return s.vars[in.Var.ID]
	case ir.Shuffle:
		return s.secret(in.Args[0])
	case ir.Select:
		return !in.Bool && s.mergeable(in.Args[1]) && s.mergeable(in.Args[2]) && (s.secret(in.Args[1]) || s.secret(in.Args[2]))
	case ir.And, ir.Xor: // abs and negation
		return s.secret(in.Args[0]) && (in.Args[1].Is(ir.SignBit) && in.Op == ir.Xor || in.Args[1].Is(^ir.SignBit))
	}
	return in.Op.MakesFloat()
}

func findSecrets(f *ir.Func) secrecy {
	s := secrecy{make([]bool, f.Insts), make([]bool, f.Vars)}
	ir.Walk(f.Body, func(in *ir.Inst) {
		if in.Op == ir.Set && in.Args[0].Op != ir.Const {
			s.vars[in.Var.ID] = !in.Var.Bool
		}
	})
	// Vars start out secret, and lose that when they are given something else.
	for changed := true; changed; {
		changed = false
		ir.Walk(f.Body, func(in *ir.Inst) {
			s.insts[in.ID] = s.derive(in)
			if in.Op == ir.Set && s.vars[in.Var.ID] && !s.mergeable(in.Args[0]) {
				s.vars[in.Var.ID], changed = false, changed || in.Var.Carried
			}
		})
	}
	return s
}

// looksLikeFloat picks the constants that are fenced even where they are only chosen between: a driver
// may turn a choice of -1 or 0 into the negation of 1 or 0.
func looksLikeFloat(in *ir.Inst) bool {
	return in.Op == ir.Const && !in.Bool && ir.Flush(in.Imm) != 0 && ir.IsFinite(in.Imm)
}

// choosesAmongCompared recognises a select that a driver would replace by its own min or max.
func choosesAmongCompared(in *ir.Inst) bool {
	compared := in.Args[0].Operands()
	return in.Args[0].Op.ReadsFloats() && slices.Contains(compared, in.Args[1]) && slices.Contains(compared, in.Args[2])
}
