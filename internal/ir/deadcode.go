package ir

import "slices"

// dropDeadCode removes what neither affects shared memory nor gives a result.
func dropDeadCode(f *Func) {
	live, parent := make([]bool, f.Insts), make([]*Inst, f.Insts)
	setters := make([][]*Inst, f.Vars)
	privateStores := map[*Memory][]*Inst{}
	var pending []*Inst
	mark := func(insts ...*Inst) {
		for _, in := range insts {
			if in != nil && in.Op != Const && !live[in.ID] {
				live[in.ID] = true
				pending = append(pending, in)
			}
		}
	}
	mark(f.Results...)
	Walk(f.Body, func(in *Inst) {
		for _, block := range [][]*Inst{in.Body, in.Else} {
			for _, child := range block {
				parent[child.ID] = in
			}
		}
		switch {
		case in.Op == Set:
			setters[in.Var.ID] = append(setters[in.Var.ID], in)
		case in.Op == Store && in.Mem.Space == Private:
			privateStores[in.Mem] = append(privateStores[in.Mem], in)
		case in.Op == Store, in.Op == Atomic, in.Op == Barrier, in.Op == Loop, in.Op == Break:
			mark(in)
		}
	})
	for len(pending) > 0 {
		in := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		mark(in.Operands()...)
		mark(parent[in.ID])
		switch in.Op {
		case Get:
			mark(setters[in.Var.ID]...)
		case Load:
			mark(privateStores[in.Mem]...)
			delete(privateStores, in.Mem)
		}
	}
	var sweep func([]*Inst) []*Inst
	sweep = func(block []*Inst) []*Inst {
		block = slices.DeleteFunc(block, func(in *Inst) bool { return !live[in.ID] })
		for _, in := range block {
			in.Body, in.Else = sweep(in.Body), sweep(in.Else)
		}
		return block
	}
	f.Body = sweep(f.Body)
}
