package vector

import (
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
)

// schedule is a kernel wrapped in loops over part of its dispatch. The dispatch is a box of units,
// each a workgroup if the kernel has barriers and otherwise a gang. The function's arguments are
// a range of x, a range of y, and z.
type schedule struct {
	*ir.Func
	box   [3]int
	gangs int
}

const (
	firstX = ir.Argument + iota
	endX
	firstY
	endY
	atZ
)

func divideUp(n, d int) int { return (n + d - 1) / d }

func (s schedule) limits() map[ir.InputKind]uint32 {
	return map[ir.InputKind]uint32{
		firstX: uint32(s.box[0] - 1), endX: uint32(s.box[0]), firstY: uint32(s.box[1] - 1), endY: uint32(s.box[1]),
		atZ: uint32(s.box[2] - 1), ir.Gang: uint32(s.gangs - 1),
	}
}

// sweep builds the loops over the units that the arguments name.
func sweep(box [3]int, gangs int, unit func(b *ir.Builder, at [3]*ir.Inst)) schedule {
	b := &ir.Builder{}
	row := func(y *ir.Inst) {
		b.For(b.Input(firstX), b.Input(endX), 1, func(x *ir.Inst) { unit(b, [3]*ir.Inst{x, y, b.Input(atZ)}) })
	}
	if box[1] == 1 {
		row(ir.Word(0))
	} else {
		b.For(b.Input(firstY), b.Input(endY), 1, row)
	}
	return schedule{b.Finish(), box, gangs}
}

func laneOf(b *ir.Builder, gang *ir.Inst) *ir.Inst {
	return b.Op(ir.Add, b.With(ir.Mul, gang, jit.Lanes()), b.Input(ir.Lane))
}

func plan(k *ir.Kernel) schedule {
	if !k.Cooperates() {
		return planGangs(k)
	}
	return sweep(k.Groups, divideUp(k.Invocations(), jit.Lanes()), func(b *ir.Builder, group [3]*ir.Inst) {
		local := laneOf(b, b.Input(ir.Gang))
		b.If(b.With(ir.ULt, local, k.Invocations()), func() { b.InlineInGroup(k, group, local) }, nil)
		b.Barrier()
	})
}

// planGangs ignores the workgroups of a kernel whose invocations share nothing, and runs along whole rows.
func planGangs(k *ir.Kernel) schedule {
	var extent [3]int
	for axis := range extent {
		extent[axis] = k.Groups[axis] * k.Size[axis]
	}
	rows := extent
	if total := k.GroupCount() * k.Invocations(); extent[0]%jit.Lanes() != 0 && extent[0] < 4*jit.Lanes() && total < 1<<31 {
		rows = [3]int{total, 1, 1} // short rows would leave lanes idle
	}
	return sweep([3]int{divideUp(rows[0], jit.Lanes()), rows[1], rows[2]}, 1, func(b *ir.Builder, global [3]*ir.Inst) {
		global[0] = laneOf(b, global[0])
		b.If(b.With(ir.ULt, global[0], rows[0]), func() {
			if rows != extent {
				global = b.Unflatten(global[0], extent)
			}
			var local, group [3]*ir.Inst
			index := ir.Word(0)
			for axis := 2; axis >= 0; axis-- {
				local[axis], group[axis] = b.With(ir.URem, global[axis], k.Size[axis]), b.With(ir.UDiv, global[axis], k.Size[axis])
				index = b.Op(ir.Add, b.With(ir.Mul, index, k.Size[axis]), local[axis])
			}
			b.InlineAt(k, global, local, group, index)
		}, nil)
	})
}
