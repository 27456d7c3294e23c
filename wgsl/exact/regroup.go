package exact

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
)

// regroup gives a large dispatch whose invocations share nothing the workgroups that suit a GPU, which holds only so many at a time.
func regroup(k *ir.Kernel) *ir.Kernel {
	const wanted, fewestGroups = 256, 1024
	joined := min(wanted/k.Invocations(), k.Groups[0]/fewestGroups)
	if joined < 1 || k.Cooperates() {
		return k
	}
	size, b := joined*k.Invocations(), &ir.Builder{}
	local := b.Input(ir.LocalIndex)
	k, staging := stageStores(k, size)
	if staging != nil {
		b.Store(staging.flags, local, 0, ir.Yes, ir.Word(0))
	}
	x := b.Op(ir.Add, b.With(ir.Mul, b.Input(ir.GroupX), joined), b.With(ir.UDiv, local, k.Invocations()))
	b.If(b.With(ir.ULt, x, k.Groups[0]), func() {
		b.InlineInGroup(k, [3]*ir.Inst{x, b.Input(ir.GroupY), b.Input(ir.GroupZ)}, b.With(ir.URem, local, k.Invocations()))
	}, nil)
	if staging != nil {
		staging.flush(b)
	}
	return &ir.Kernel{Func: b.Finish(), Size: [3]int{size, 1, 1}, Groups: [3]int{(k.Groups[0] + joined - 1) / joined, k.Groups[1], k.Groups[2]}}
}

// staging passes the structs that invocations store, one each, through workgroup memory. Stored directly,
// each member would touch a little of many cache lines.
type staging struct {
	to, held, flags *ir.Memory
	words           int
}

// ownElement finds the stores by which each invocation replaces its own element of a buffer, and is then done with the buffer.
func ownElement(f *ir.Func, block []*ir.Inst) (longest []*ir.Inst) {
	const fewestWords, mostWords = 5, 16
	for i, in := range block {
		var found []*ir.Inst
		if in.Op == ir.If {
			found = ownElement(f, slices.Concat(in.Body, []*ir.Inst{{}}, in.Else)) // a run must not span both arms
		} else if in.Op == ir.Store && in.Mem.Space == ir.Storage && in.Imm == 0 {
			run, index := ir.AccessRun(block[i:], mostWords), in.Args[0]
			if len(run) >= fewestWords && index.Op == ir.Mul && index.Args[1].Is(uint32(len(run))) && run[len(run)-1].Imm == uint32(len(run)-1) &&
				index.Args[0].Op == ir.Input && ir.InputKind(index.Args[0].Imm) == ir.GlobalX && isLastAccess(f, run) {
				found = run
			}
		}
		if len(found) > len(longest) {
			longest = found
		}
	}
	return longest
}

func isLastAccess(f *ir.Func, run []*ir.Inst) bool {
	begun := false
	return f.Find(func(in *ir.Inst) bool {
		begun = begun || in == run[0]
		return in.Mem == run[0].Mem && !slices.Contains(run, in) && (begun || in.Op != ir.Load)
	}) == nil
}

// stageStores sends the longest such stores of a kernel along one axis to the staging of a workgroup of some size.
func stageStores(k *ir.Kernel, size int) (*ir.Kernel, *staging) {
	invocations := k.Groups[0] * k.Size[0]
	if invocations != k.GroupCount()*k.Invocations() {
		return k, nil
	}
	f := ir.Optimize(k.Func, ir.Tuning{InputMax: map[ir.InputKind]uint32{ir.GlobalX: uint32(invocations - 1)}})
	run := ownElement(f, f.Body)
	if run == nil {
		return k, nil
	}
	shared := func(words int) *ir.Memory {
		return &ir.Memory{Name: "staging", Space: ir.Workgroup, Words: words, Stride: 1, Trusted: true}
	}
	s, b, staged := &staging{run[0].Mem, shared(size * len(run)), shared(size), len(run)}, &ir.Builder{}, *k
	local := b.With(ir.URem, b.Input(ir.GlobalX), size)
	first := b.With(ir.Mul, local, s.words)
	b.Inline(f, func(in *ir.Inst) *ir.Inst {
		if in.Op == ir.Store && in.Mem == s.to {
			if in.Mem, in.Args[0] = s.held, first; in.Imm == 0 {
				b.Store(s.flags, local, 0, in.Args[1], ir.Word(1))
			}
		}
		return nil
	})
	staged.Func = b.Finish()
	return &staged, s
}

// flush has neighbouring invocations store neighbouring words.
func (s *staging) flush(b *ir.Builder) {
	size, width := s.flags.Words, 1<<min(2, ir.Alignment(ir.Word(s.words)))
	b.Emit(&ir.Inst{Op: ir.Barrier, Imm: ir.WorkgroupOnly})
	for turn := range s.words / width {
		piece := b.With(ir.Add, b.Input(ir.LocalIndex), turn*size)
		stored := b.With(ir.Eq, b.Load(s.flags, b.With(ir.UDiv, piece, s.words/width), 0, ir.Yes), 1)
		from, values := b.With(ir.Mul, piece, width), make([]*ir.Inst, width)
		to := b.Op(ir.Add, b.With(ir.Mul, b.Input(ir.GroupX), s.held.Words), from)
		for i := range values {
			values[i] = b.Load(s.held, from, i, ir.Yes)
		}
		for i, value := range values {
			b.Store(s.to, to, i, stored, value)
		}
	}
}
