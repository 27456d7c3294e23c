package program

import "github.com/twinsim/twinsim/internal/ir"

// Stencil updates every cell of a periodic 2-D grid from the cells around it.
type Stencil struct {
	// Cell is optimised, writes no memory, and gives a result for each field. Use it through Apply.
	Cell *ir.Func
	// Fields hold one word a cell, row by row. Spares receive the next step.
	Fields, Spares []*ir.Memory
	Radius         int
	Width, Height  int
}

// Tap is one field of one neighbour.
type Tap struct{ Field, DX, DY int }

// Cell's parameters are the neighbourhood by row, column and field, then x and y.
func (s *Stencil) tap(param int) (Tap, bool) {
	side, fields := 2*s.Radius+1, len(s.Fields)
	cell := param / fields
	return Tap{param % fields, cell%side - s.Radius, cell/side - s.Radius}, cell < side*side
}

// Taps lists what a cell really reads.
func (s *Stencil) Taps() (taps []Tap) {
	ir.Walk(s.Cell.Body, func(in *ir.Inst) {
		if tap, ok := s.tap(int(in.Imm)); in.Op == ir.Param && ok {
			taps = append(taps, tap)
		}
	})
	return taps
}

// Apply emits the update of the cell at x, y, for the step that is `later` steps after the dispatch's first.
func (s *Stencil) Apply(b *ir.Builder, x, y *ir.Inst, later int, read func(Tap) *ir.Inst) []*ir.Inst {
	side := 2*s.Radius + 1
	return b.Inline(s.Cell, func(in *ir.Inst) *ir.Inst {
		switch tap, isTap := s.tap(int(in.Imm)); {
		case in.Op == ir.Input && ir.InputKind(in.Imm) == ir.Step:
			return b.With(ir.Add, b.Input(ir.Step), later)
		case in.Op != ir.Param:
			return nil
		case isTap:
			return read(tap)
		case int(in.Imm) == side*side*len(s.Fields):
			return x
		}
		return y
	})
}

// Wrap gives (at + offset) mod period, for an offset of either sign.
func Wrap(b *ir.Builder, at *ir.Inst, offset, period int) *ir.Inst {
	return b.With(ir.URem, b.With(ir.Add, at, (offset%period+period)%period), period)
}

// Plain is the schedule of one invocation a cell and one step a dispatch.
func (s *Stencil) Plain(name string, floats []bool) *ir.Kernel {
	size := [3]int{64, 4, 1}
	b := &ir.Builder{}
	x, y := b.Input(ir.GlobalX), b.Input(ir.GlobalY)
	index := func(dx, dy int) *ir.Inst {
		return b.Op(ir.Add, b.With(ir.Mul, Wrap(b, y, dy, s.Height), s.Width), Wrap(b, x, dx, s.Width))
	}
	b.If(b.Op(ir.And, b.With(ir.ULt, x, s.Width), b.With(ir.ULt, y, s.Height)), func() {
		results := s.Apply(b, x, y, 0, func(t Tap) *ir.Inst { return b.Load(s.Fields[t.Field], index(t.DX, t.DY), 0, ir.Yes) })
		for field, result := range results {
			b.Store(s.Spares[field], index(0, 0), 0, ir.Yes, result).Float = floats[field]
		}
	}, nil)
	groups := [3]int{(s.Width + size[0] - 1) / size[0], (s.Height + size[1] - 1) / size[1], 1}
	return &ir.Kernel{Func: b.Finish(), Name: name, Size: size, Groups: groups}
}

// Exchange swaps a stencil's fields with their spares, in a list that is ordered as the program's buffers are.
func Exchange[T any](s *Stencil, buffers []T) {
	for i, field := range s.Fields {
		spare := s.Spares[i]
		buffers[field.Buffer], buffers[spare.Buffer] = buffers[spare.Buffer], buffers[field.Buffer]
	}
}
