package gpu

import (
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// columnKernel does one step of a 3-D stencil. An invocation takes a few cells along z, and loads only once
// the neighbours that they share.
func columnKernel(s *program.Stencil) *ir.Kernel {
	const depth = 4
	k := &ir.Kernel{Name: "3-D stencil", Size: [3]int{32, 4, 1}}
	k.Groups = [3]int{divideUp(s.Size[0], k.Size[0]), divideUp(s.Size[1], k.Size[1]), divideUp(s.Size[2], depth)}
	b := &ir.Builder{}
	first := program.Place{b.Input(ir.GlobalX), b.Input(ir.GlobalY), b.With(ir.Mul, b.Input(ir.GlobalZ), depth)}
	b.If(b.Op(ir.And, b.With(ir.ULt, first[0], s.Size[0]), b.With(ir.ULt, first[1], s.Size[1])), func() {
		var results [depth][]*ir.Inst
		for z := range depth {
			results[z] = s.Apply(b, program.Place{first[0], first[1], b.With(ir.Add, first[2], z)}, 0, func(tap program.Tap) *ir.Inst {
				tap.At[2] += z
				return b.Load(s.Fields[tap.Field], s.Index(b, first, tap.At), 0, ir.Yes)
			})
		}
		for z := range depth {
			for field, result := range results[z] {
				b.Store(s.Spares[field], s.Index(b, first, [3]int{0, 0, z}), 0, b.With(ir.ULt, b.With(ir.Add, first[2], z), s.Size[2]), result)
			}
		}
	}, nil)
	k.Func = b.Finish()
	return k
}
