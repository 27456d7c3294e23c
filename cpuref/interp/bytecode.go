package interp

import "github.com/twinsim/twinsim/internal/ir"

// instruction is an ir.Inst with its operands as register numbers. If jumps to target when its
// condition fails; Loop and Break always jump.
type instruction struct {
	op         ir.Op
	result     int32
	a, b, c, d int32
	target     int32 // or the memory's number
	*ir.Inst
}

// bytecode is a kernel laid out flat. Its registers are the values, the Vars, then the constants.
type bytecode struct {
	*ir.Kernel
	instructions []instruction
	constants    []uint32
	memories     []ir.Use
	hasBarrier   bool
	// idle invocations are kept for the next dispatch.
	idle []*invocation
}

func flatten(k *ir.Kernel) *bytecode {
	code := &bytecode{Kernel: k, memories: k.Uses(), hasBarrier: k.Has(ir.Barrier)}
	f := flattener{code: code, constants: map[uint32]int32{}, memories: map[*ir.Memory]int32{}}
	for i, use := range code.memories {
		f.memories[use.Memory] = int32(i)
	}
	f.block(k.Body)
	return code
}

type flattener struct {
	code      *bytecode
	constants map[uint32]int32
	memories  map[*ir.Memory]int32
	breaks    []int
}

func (f *flattener) register(in *ir.Inst) int32 {
	switch {
	case in == nil:
		return 0
	case in.Op != ir.Const:
		return in.ID
	}
	register, ok := f.constants[in.Imm]
	if !ok {
		register = int32(f.code.Insts + f.code.Vars + len(f.code.constants))
		f.constants[in.Imm], f.code.constants = register, append(f.code.constants, in.Imm)
	}
	return register
}

func (f *flattener) emit(op ir.Op, in *ir.Inst) int {
	i := instruction{op: op, Inst: in, result: in.ID, target: f.memories[in.Mem]}
	i.a, i.b, i.c, i.d = f.register(in.Args[0]), f.register(in.Args[1]), f.register(in.Args[2]), f.register(in.Args[3])
	switch op {
	case ir.Get:
		i.a = int32(f.code.Insts + in.Var.ID)
	case ir.Set:
		i.result = int32(f.code.Insts + in.Var.ID)
	}
	f.code.instructions = append(f.code.instructions, i)
	return len(f.code.instructions) - 1
}

// land makes a jump go to the next instruction.
func (f *flattener) land(jump int) {
	f.code.instructions[jump].target = int32(len(f.code.instructions))
}

func (f *flattener) block(block []*ir.Inst) {
	for _, in := range block {
		switch in.Op {
		case ir.If:
			skip := f.emit(ir.If, in)
			if f.block(in.Body); len(in.Else) > 0 {
				over := f.emit(ir.Break, in)
				f.land(skip)
				f.block(in.Else)
				skip = over
			}
			f.land(skip)
		case ir.Loop:
			outer, top := f.breaks, len(f.code.instructions)
			f.breaks = nil
			f.block(in.Body)
			again := f.emit(ir.Loop, in)
			f.code.instructions[again].target = int32(top)
			for _, jump := range f.breaks {
				f.land(jump)
			}
			f.breaks = outer
		case ir.Break:
			f.breaks = append(f.breaks, f.emit(ir.Break, in))
		default:
			f.emit(in.Op, in)
		}
	}
}
