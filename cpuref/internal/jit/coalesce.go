package jit

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
)

// findHeirs finds the Vars that can take over another's register: those that merge a branch which passes
// the other's value on, where that value is not needed afterwards. A branch that changes little then moves little.
func findHeirs(f *ir.Func, varying ir.Divergence) map[*ir.Var]*ir.Var {
	w := heirFinder{varying: varying, heirs: map[*ir.Var]*ir.Var{}, spans: map[*ir.Inst]*extent{}, uses: map[*ir.Inst][]int{}}
	w.measure(f.Body)
	w.search(f.Body, nil)
	return w.heirs
}

// extent is where an instruction starts, where its Else does, and where it ends, counting instructions.
type extent struct{ start, middle, end int }

type heirFinder struct {
	varying ir.Divergence
	heirs   map[*ir.Var]*ir.Var
	spans   map[*ir.Inst]*extent
	uses    map[*ir.Inst][]int
	count   int
}

func (w *heirFinder) measure(block []*ir.Inst) {
	for _, in := range block {
		w.count++
		for _, arg := range in.Operands() {
			if arg.Op == ir.Get {
				w.uses[arg] = append(w.uses[arg], w.count)
			}
		}
		if in.Op == ir.Get || in.Op == ir.If || in.Op == ir.Loop {
			e := &extent{start: w.count}
			w.measure(in.Body)
			e.middle = w.count
			w.measure(in.Else)
			e.end, w.spans[in] = w.count, e
		}
	}
}

// outlives reports whether a lane that has been through a branch may still need a value.
func (w *heirFinder) outlives(value, branch *ir.Inst, enclosing []*ir.Inst) bool {
	end := w.spans[branch].end
	if slices.ContainsFunc(enclosing, func(outer *ir.Inst) bool { return outer.Op == ir.Loop && w.spans[outer].start > w.spans[value].start }) {
		return true
	}
	return slices.ContainsFunc(w.uses[value], func(at int) bool {
		return at > end && !slices.ContainsFunc(enclosing, func(outer *ir.Inst) bool {
			e := w.spans[outer]
			return end <= e.middle && at > e.middle && at <= e.end
		})
	})
}

func (w *heirFinder) search(block, enclosing []*ir.Inst) {
	for _, in := range block {
		w.search(in.Body, append(enclosing, in))
		w.search(in.Else, append(enclosing, in))
		if in.Op != ir.If {
			continue
		}
		claimed := map[*ir.Var]bool{}
		for _, set := range slices.Concat(in.Body, in.Else) {
			if set.Op != ir.Set || set.Var.Merge != in || set.Var.Bool || w.heirs[set.Var] != nil {
				continue
			}
			value := set.Args[0]
			if value.Op != ir.Get || w.spans[value].start > w.spans[in].start || !w.varying.VarVaries(value.Var) || w.outlives(value, in, enclosing) {
				continue
			}
			root := value.Var
			if w.heirs[root] != nil {
				root = w.heirs[root]
			}
			if !claimed[root] {
				w.heirs[set.Var], claimed[root] = root, true
			}
		}
	}
}
