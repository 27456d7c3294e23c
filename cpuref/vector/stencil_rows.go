package vector

import (
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// lead is how many words before a field its memory starts, so that no offset is negative.
const lead = 16

// rowWriter builds the function that takes part of a plane through one step. Along a row it counts in
// pieces: each a vector, but the last takes what is left over too. Only the first and the last pay for the edges.
type rowWriter struct {
	*program.Stencil
	ir.Builder
	from, to []*ir.Memory
	// rows is how many it does together, which share their loads. If inside is set, none is near a bounded edge.
	rows   int
	inside bool
}

func piecesOf(s *program.Stencil) int { return s.Size[0] / jit.Lanes() }

func (w *rowWriter) build() *ir.Func {
	lanes, width, last := jit.Lanes(), w.Size[0], piecesOf(w.Stencil)-1
	middle := w.Stencil
	if w.inside {
		middle = w.Inside()
	}
	cellOf := func(piece *ir.Inst) *ir.Inst {
		return w.With(ir.Mul, w.With(ir.Sub, w.With(ir.UMin, w.With(ir.UMax, piece, 1), last), 1), lanes)
	}
	w.For(w.Input(firstY), w.Input(endY), w.rows, func(y *ir.Inst) {
		w.If(w.With(ir.Eq, w.Input(firstX), 0), func() { w.vectors(w.Stencil, ir.Word(0), 0, y) }, nil)
		w.For(cellOf(w.Input(firstX)), cellOf(w.Input(endX)), lanes, func(x *ir.Inst) { w.vectors(middle, x, lanes, y) })
		w.If(w.With(ir.Eq, w.Input(endX), last+1), func() {
			// The last vector may overlap the one before, and writes the same values again.
			for x := max(last, 1) * lanes; x < width; x += lanes {
				w.vectors(w.Stencil, ir.Word(0), min(x, width-lanes), y)
			}
		}, nil)
	})
	return w.Finish()
}

// vectors updates one gang's cells in each row, from x+left on.
func (w *rowWriter) vectors(s *program.Stencil, x *ir.Inst, left int, y *ir.Inst) {
	column, width := w.Op(ir.Add, x, w.Input(ir.Lane)), w.Size[0]
	at := program.Place{w.With(ir.Add, column, left), y, w.Input(atZ)}
	// index gives a row's place as an offset from the first where that is safe, which spares a register.
	index := func(dy, dz int) (*ir.Inst, int) {
		if w.inside {
			return w.Op(ir.Add, w.Index(&w.Builder, program.Place{ir.Word(0), w.With(ir.Sub, y, w.Radius), at[2]}, [3]int{0, 0, dz}), column), (dy + w.Radius) * width
		}
		return w.Op(ir.Add, w.Index(&w.Builder, program.Place{ir.Word(0), y, at[2]}, [3]int{0, dy, dz}), column), 0
	}
	read := func(tap program.Tap) *ir.Inst {
		start, offset := index(tap.At[1], tap.At[2])
		first, wrapped := left+tap.At[0], 0
		straight := w.Load(w.from[tap.Field], start, offset+lead+first, ir.Yes)
		switch {
		case x.Op != ir.Const:
			return straight
		case first < 0:
			wrapped = first + width
		case first+jit.Lanes() > width:
			wrapped = first - width
		default:
			return straight
		}
		inside := w.With(ir.ULt, w.With(ir.Add, at[0], tap.At[0]), width)
		return w.Op(ir.Select, inside, straight, w.Load(w.from[tap.Field], start, offset+lead+wrapped, ir.Yes))
	}
	for row := range w.rows {
		results := s.Apply(&w.Builder, program.Place{at[0], w.With(ir.Add, y, row), at[2]}, ir.Word(0), func(tap program.Tap) *ir.Inst {
			tap.At[1] += row
			return read(tap)
		})
		for field, result := range results {
			start, offset := index(row, 0)
			w.Store(w.to[field], start, offset+lead+left, ir.Yes, result)
		}
	}
}
