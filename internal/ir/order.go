package ir

import "slices"

// ShortFunc is the most instructions whose values are likely to fit a processor's registers in any order.
const ShortFunc = 64

// Interleave orders a short Func without branches so that what has the longest way to go comes first.
// Its chains of arithmetic then advance side by side, which a processor's queues are too short to arrange.
func Interleave(f *Func) {
	if len(f.Body) > ShortFunc || slices.ContainsFunc(f.Body, func(in *Inst) bool { return !in.Op.Pure() }) {
		return
	}
	ahead := make([]int, f.Insts)
	for _, in := range slices.Backward(f.Body) {
		for _, arg := range in.Operands() {
			if arg.Op != Const {
				ahead[arg.ID] = max(ahead[arg.ID], ahead[in.ID]+1)
			}
		}
	}
	slices.SortStableFunc(f.Body, func(a, b *Inst) int { return ahead[b.ID] - ahead[a.ID] })
}

// DelayParams moves each parameter of an optimised Func to just before its first use.
func DelayParams(f *Func) {
	var body []*Inst
	placed := make([]bool, f.Insts)
	place := func(values []*Inst) {
		for _, value := range values {
			if value.Op == Param && !placed[value.ID] {
				body, placed[value.ID] = append(body, value), true
			}
		}
	}
	for i, in := range f.Body {
		if Walk(f.Body[i:i+1], func(user *Inst) { place(user.Operands()) }); in.Op != Param {
			body = append(body, in)
		}
	}
	place(f.Results)
	f.Body = body
}
