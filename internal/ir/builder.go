package ir

import (
	"math"

	"github.com/twinsim/twinsim/internal/source"
)

// Word is an integer constant.
func Word[T int | uint32](word T) *Inst { return &Inst{Op: Const, Imm: uint32(word)} }

// Float is a float constant.
func Float(x float32) *Inst { return Word(math.Float32bits(x)) }

// The boolean constants.
var (
	Yes = &Inst{Op: Const, Imm: True, Bool: true}
	No  = &Inst{Op: Const, Bool: true}
)

// Truth is a boolean constant.
func Truth(holds bool) *Inst {
	if holds {
		return Yes
	}
	return No
}

// Builder makes a Func. It folds operations on constants and leaves all else to Optimize.
type Builder struct {
	// Pos is given to new instructions.
	Pos source.Pos

	block       []*Inst
	insts, vars int
}

// Len is the number of instructions made so far.
func (b *Builder) Len() int { return b.insts }

// Finish returns the Func.
func (b *Builder) Finish(results ...*Inst) *Func {
	return &Func{Body: b.block, Results: results, Insts: b.insts, Vars: b.vars}
}

// Emit appends an instruction.
func (b *Builder) Emit(in *Inst) *Inst {
	in.ID = int32(b.insts)
	b.insts++
	if in.Pos.File == nil {
		in.Pos = b.Pos
	}
	b.block = append(b.block, in)
	return in
}

func givesBool(op Op, args [4]*Inst) bool {
	return op.Compares() || op == Not || (op == And || op == Or || op == Xor || op == Select) && args[1].Bool
}

// fold returns the value of an operation whose operands are all constant, or nil.
func fold(op Op, args [4]*Inst) *Inst {
	var words [3]uint32
	for i, arg := range args[:3] {
		if arg == nil {
			break
		}
		if arg.Op != Const {
			return nil
		}
		words[i] = arg.Imm
	}
	word := Eval(op, words[0], words[1], words[2])
	if givesBool(op, args) {
		return Truth(word != 0)
	}
	return Word(word)
}

// Op applies a pure operation.
func (b *Builder) Op(op Op, operands ...*Inst) *Inst {
	var args [4]*Inst
	copy(args[:], operands)
	if folded := fold(op, args); folded != nil {
		return folded
	}
	return b.Emit(&Inst{Op: op, Args: args, Bool: givesBool(op, args)})
}

// With applies a binary operation whose second operand is a constant.
func (b *Builder) With(op Op, x *Inst, constant int) *Inst { return b.Op(op, x, Word(constant)) }

// Input reads one of the invocation's inputs.
func (b *Builder) Input(kind InputKind) *Inst { return b.Emit(&Inst{Op: Input, Imm: uint32(kind)}) }

// Load reads mem[index+offset] where ok holds.
func (b *Builder) Load(mem *Memory, index *Inst, offset int, ok *Inst) *Inst {
	return b.Emit(&Inst{Op: Load, Mem: mem, Imm: uint32(offset), Args: [4]*Inst{index, ok}})
}

// Store writes mem[index+offset] where ok holds.
func (b *Builder) Store(mem *Memory, index *Inst, offset int, ok, value *Inst) *Inst {
	return b.Emit(&Inst{Op: Store, Mem: mem, Imm: uint32(offset), Args: [4]*Inst{index, ok, value}})
}

// Barrier makes the workgroup wait for all its invocations.
func (b *Builder) Barrier() { b.Emit(&Inst{Op: Barrier}) }

// Declare makes a Var that holds a first value.
func (b *Builder) Declare(first *Inst) *Var {
	v := &Var{ID: b.vars, Bool: first.Bool}
	b.vars++
	b.Set(v, first)
	return v
}

// Get reads a Var.
func (b *Builder) Get(v *Var) *Inst { return b.Emit(&Inst{Op: Get, Var: v, Bool: v.Bool}) }

// Set writes a Var.
func (b *Builder) Set(v *Var, value *Inst) { b.Emit(&Inst{Op: Set, Var: v, Args: [4]*Inst{value}}) }

func (b *Builder) nested(fill func()) []*Inst {
	if fill == nil {
		return nil
	}
	outer := b.block
	b.block = nil
	fill()
	inner := b.block
	b.block = outer
	return inner
}

// If builds a branch. Either arm may be nil.
func (b *Builder) If(condition *Inst, then, otherwise func()) {
	in := &Inst{Op: If, Args: [4]*Inst{condition}, Pos: b.Pos}
	in.Body, in.Else = b.nested(then), b.nested(otherwise)
	b.Emit(in)
}

// Loop builds a loop.
func (b *Builder) Loop(body func()) {
	in := &Inst{Op: Loop, Pos: b.Pos}
	in.Body = b.nested(body)
	b.Emit(in)
}

// Break leaves the innermost loop.
func (b *Builder) Break() { b.Emit(&Inst{Op: Break}) }

// BreakUnless leaves the innermost loop when a condition fails.
func (b *Builder) BreakUnless(condition *Inst) { b.If(condition, nil, b.Break) }

// For builds a loop over first, first+stride, ... below end.
func (b *Builder) For(first, end *Inst, stride int, body func(i *Inst)) {
	counter := b.Declare(first)
	b.Loop(func() {
		i := b.Get(counter)
		b.BreakUnless(b.Op(ULt, i, end))
		body(i)
		b.Set(counter, b.With(Add, i, stride))
	})
}

// Rolled is For from 0, for a loop that must not be unrolled.
func (b *Builder) Rolled(end *Inst, stride int, body func(i *Inst)) {
	b.For(Word(0), end, stride, body)
	b.block[len(b.block)-1].Rolled = true
}

// Unflatten splits a linear index into x, y and z.
func (b *Builder) Unflatten(index *Inst, extent [3]int) [3]*Inst {
	row := b.With(UDiv, index, extent[0])
	return [3]*Inst{b.With(URem, index, extent[0]), b.With(URem, row, extent[1]), b.With(UDiv, row, extent[1])}
}

// Inline copies f and returns its results. replace sees each instruction, its operands already
// copied, and may return another value to stand for it; it must do so for every Param.
func (b *Builder) Inline(f *Func, replace func(*Inst) *Inst) []*Inst {
	values, vars := make([]*Inst, f.Insts), make([]*Var, f.Vars)
	lookup := func(in *Inst) *Inst {
		if in.Op == Const {
			return in
		}
		return values[in.ID]
	}
	var copyBlock func([]*Inst)
	copyBlock = func(block []*Inst) {
		for _, old := range block {
			in := *old
			for i, arg := range old.Operands() {
				in.Args[i] = lookup(arg)
			}
			if old.Var != nil {
				if vars[old.Var.ID] == nil {
					vars[old.Var.ID] = &Var{ID: b.vars, Bool: old.Var.Bool}
					b.vars++
				}
				in.Var = vars[old.Var.ID]
			}
			if values[old.ID] = replace(&in); values[old.ID] != nil {
				continue
			}
			if old.Op == If || old.Op == Loop {
				in.Body, in.Else = b.nested(func() { copyBlock(old.Body) }), b.nested(func() { copyBlock(old.Else) })
			}
			values[old.ID] = b.Emit(&in)
		}
	}
	copyBlock(f.Body)
	results := make([]*Inst, len(f.Results))
	for i, result := range f.Results {
		results[i] = lookup(result)
	}
	return results
}

// Call inlines f with the given parameters.
func (b *Builder) Call(f *Func, param func(number int) *Inst) []*Inst {
	return b.Inline(f, func(in *Inst) *Inst {
		if in.Op == Param {
			return param(int(in.Imm))
		}
		return nil
	})
}

// InlineAt copies a kernel as the invocation with the given identifiers.
func (b *Builder) InlineAt(k *Kernel, global, local, group [3]*Inst, localIndex *Inst) {
	ids := append(append(append(global[:], local[:]...), group[:]...), localIndex)
	b.Inline(k.Func, func(in *Inst) *Inst {
		if in.Op == Input && int(in.Imm) < len(ids) {
			return ids[in.Imm]
		}
		if in.Op == Note { // only the interpreter traces
			return No
		}
		return nil
	})
}

// InlineInGroup copies a kernel as one invocation of a workgroup. The workgroup's memory is cleared first.
func (b *Builder) InlineInGroup(k *Kernel, group [3]*Inst, localIndex *Inst) {
	cleared := false
	for _, use := range k.Uses() {
		if use.Space == Workgroup && !use.Trusted {
			cleared = true
			b.For(Word(0), Word(use.Words), k.Invocations(), func(i *Inst) {
				index := b.Op(Add, i, localIndex)
				b.Store(use.Memory, index, 0, b.With(ULt, index, use.Words), Word(0))
			})
		}
	}
	if cleared {
		b.Emit(&Inst{Op: Barrier, Imm: WorkgroupOnly})
	}
	var global [3]*Inst
	local := b.Unflatten(localIndex, k.Size)
	for axis := range global {
		global[axis] = b.Op(Add, b.With(Mul, group[axis], k.Size[axis]), local[axis])
	}
	b.InlineAt(k, global, local, group, localIndex)
}
