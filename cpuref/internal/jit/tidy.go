package jit

// dropUnused removes the instructions whose results nothing needs. Selection makes every value in
// each form that it could be wanted in, and relies on this.
func (l *listing) dropUnused() {
	lastDefinition, earlierDefinition := make([]int32, len(l.registers)), make([]int32, len(l.instructions)+1)
	needed := make([]bool, len(l.registers))
	needed[0] = true
	var pending []reg
	need := func(in *instruction) {
		for _, r := range in.sources() {
			if !needed[r] {
				needed[r], pending = true, append(pending, r)
			}
		}
	}
	for i := range l.instructions {
		if in := &l.instructions[i]; in.dst == 0 {
			need(in)
		} else {
			earlierDefinition[i+1], lastDefinition[in.dst] = lastDefinition[in.dst], int32(i+1)
		}
	}
	for len(pending) > 0 {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for i := lastDefinition[r]; i != 0; i = earlierDefinition[i] {
			need(&l.instructions[i-1])
		}
	}
	kept := l.instructions[:0]
	for _, in := range l.instructions {
		if needed[in.dst] {
			kept = append(kept, in)
		}
	}
	l.instructions = kept
}

func (l *listing) countUses() []int32 {
	uses := make([]int32, len(l.registers))
	for i := range l.instructions {
		for _, r := range l.instructions[i].sources() {
			uses[r]++
		}
	}
	return uses
}

// shortenLoops computes a value straight into the Var that it is moved to, and turns a branch over a jump into one branch.
func (l *listing) shortenLoops() {
	uses, kept := l.countUses(), l.instructions[:0]
	for _, in := range l.instructions {
		switch n := len(kept); {
		case in.op == opMove && uses[in.a] == 1 && n > 0 && kept[n-1].op == opArithmetic && kept[n-1].dst == in.a && !l.registers[in.a].mutable:
			kept[n-1].dst = in.dst
			continue
		case in.op == opLabel && n > 1 && kept[n-1].op == opJump && kept[n-2].op == opBranch && kept[n-2].label == in.label:
			kept[n-2].label, kept[n-2].imm, kept = kept[n-1].label, 1-kept[n-2].imm, kept[:n-1]
		}
		kept = append(kept, in)
	}
	l.instructions = kept
}

// foldLoads joins a vector load to the arithmetic just after it, if nothing else uses it.
func foldLoads(l *listing) {
	uses := l.countUses()
	kept := l.instructions[:0]
	for _, in := range l.instructions {
		if form := vectorForms[in.alu]; in.op == opArithmetic && in.b != 0 && form.opcode != 0 && !form.swapped && len(kept) > 0 {
			load := kept[len(kept)-1]
			if form.commutes && in.a == load.dst {
				in.a, in.b = in.b, in.a
			}
			if load.op == opLoad && load.dst == in.b && uses[in.b] == 1 && l.registers[in.b].vector {
				load.op, load.alu, load.c, load.dst = opArithmeticLoad, in.alu, in.a, in.dst
				in, kept = load, kept[:len(kept)-1]
			}
		}
		kept = append(kept, in)
	}
	l.instructions = kept
}
