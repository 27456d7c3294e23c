package vector

import (
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// lead is how many words before a field its memory starts, so that no offset is negative.
const lead = 16

// rowWriter builds the function that takes some rows of one plane through one step.
// Only the vectors at the ends of a row pay for wrapping around.
type rowWriter struct {
	*program.Stencil
	ir.Builder
	from, to []*ir.Memory
}

func (w *rowWriter) build() *ir.Func {
	lanes, width := jit.Lanes(), w.Size[0]
	// A short cell is done two vectors to a turn, which halves the loop's own cost.
	turn := lanes
	if len(w.Cell.Body) < 64 {
		turn *= 2
	}
	middle := (width - lanes - w.Radius) / turn * turn
	w.For(w.Input(firstY), w.Input(endY), 1, func(y *ir.Inst) {
		w.vector(ir.Word(0), 0, y)
		w.For(ir.Word(0), ir.Word(middle), turn, func(x *ir.Inst) {
			for left := lanes; left <= turn; left += lanes {
				w.vector(x, left, y)
			}
		})
		// The last vector may overlap the one before, and writes the same values again.
		for x := lanes + middle; x < width; x += lanes {
			w.vector(ir.Word(0), min(x, width-lanes), y)
		}
	})
	return w.Finish()
}

// vector updates the cells of one gang, from x+left on.
func (w *rowWriter) vector(x *ir.Inst, left int, y *ir.Inst) {
	column := w.Op(ir.Add, x, w.Input(ir.Lane))
	at := program.Place{w.With(ir.Add, column, left), y, w.Input(atZ)}
	rowStart := func(tap program.Tap) *ir.Inst {
		return w.Index(&w.Builder, program.Place{ir.Word(0), y, at[2]}, [3]int{0, tap.At[1], tap.At[2]})
	}
	results := w.Apply(&w.Builder, at, 0, func(tap program.Tap) *ir.Inst {
		mem, dx, width := w.from[tap.Field], tap.At[0], w.Size[0]
		straight := w.Load(mem, w.Op(ir.Add, rowStart(tap), column), lead+left+dx, ir.Yes)
		first, wrapped := left+dx, 0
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
		inside := w.With(ir.ULt, w.With(ir.Add, at[0], dx), width)
		return w.Op(ir.Select, inside, straight, w.Load(mem, w.Op(ir.Add, rowStart(tap), column), lead+wrapped, ir.Yes))
	})
	for field, result := range results {
		w.Store(w.to[field], w.Op(ir.Add, rowStart(program.Tap{}), column), lead+left, ir.Yes, result)
	}
}
