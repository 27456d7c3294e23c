package gpu

import (
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

const (
	lanes = exact.SubgroupWidth
	// columns is how many neighbouring cells of a row one lane holds. No stencil reaches further.
	columns = 4
)

// stream runs several steps of a stencil in one dispatch. A workgroup marches down a strip of the grid, and
// keeps the last few rows of every intermediate step in registers, so memory is read and written only once.
// Strips overlap by a halo at the sides, and bands of rows by another at the top and bottom.
type stream struct {
	*program.Stencil
	steps, halo, rows int
	shuffles          bool
}

// row is one lane's part of a row, by field and column.
type row [][columns]*ir.Inst

func divideUp(n, d int) int { return (n + d - 1) / d }

func planStream(s *program.Stencil, software, shuffles bool) stream {
	// Tuned on an H100: the registers that rows may take, the workgroups that keep it busy, and the code that its cache holds.
	const deepest, registers, workgroups, fewestRows, mostRows, mostInstructions = 7, 112, 3100, 8, 256, 300
	instructions := 1
	ir.Walk(s.Cell.Body, func(in *ir.Inst) {
		if in.Op != ir.Param {
			instructions++
		}
	})
	p := stream{Stencil: s, shuffles: shuffles}
	p.steps = min(deepest/s.Radius, registers/(2*s.Radius*columns*len(s.Fields)), mostInstructions/instructions)
	if software { // which is slow to compile, and gains nothing from more
		p.steps = min(p.steps, 2)
	}
	p.halo = divideUp(p.steps*s.Radius, columns) * columns
	p.rows = min(max(divideUp(s.Size[1], max(workgroups/p.strips(), 1)), fewestRows), mostRows)
	return p
}

func (p stream) stripWidth() int { return lanes*columns - 2*p.halo }

func (p stream) strips() int { return divideUp(p.Size[0], p.stripWidth()) }

// marcher builds a stream's kernel.
type marcher struct {
	stream
	ir.Builder
	lane, top *ir.Inst
	// place is each of the lane's columns in the grid, and writes whether the lane has the last word on it.
	place, writes [columns]*ir.Inst
	exchange      *ir.Memory
}

func (p stream) kernel() *ir.Kernel {
	m := &marcher{stream: p, exchange: &ir.Memory{Name: "exchange", Space: ir.Workgroup, Stride: 1}}
	m.lane, m.top = m.Input(ir.LocalIndex), m.With(ir.Mul, m.Input(ir.GroupY), p.rows)
	m.findColumns()
	reach, window := p.steps*p.Radius, 2*p.Radius
	// The loop carries the row that was fetched ahead, then each step's window.
	carried := m.declare(m.fetch(ir.Word(0)))
	for range p.steps * window * len(p.Fields) * columns {
		carried = append(carried, m.Declare(ir.Word(0)))
	}
	// Unrolled by one more than the window, the rows come back to the registers where they began.
	m.For(ir.Word(0), ir.Word(p.rows+2*reach), window+1, func(turn *ir.Inst) {
		rows := m.recall(carried)
		for i := range window + 1 {
			fetched, arriving := m.With(ir.Add, turn, i), rows[0]
			rows[0] = m.fetch(m.With(ir.Add, fetched, 1))
			for step := range p.steps {
				held := rows[1+step*window:][:window]
				near := append(append([]row{}, held...), arriving)
				copy(held, near[1:])
				arriving = m.update(near, m.rowAt(fetched, -(step+1)*p.Radius), step)
			}
			m.deliver(arriving, m.With(ir.Sub, fetched, 2*reach))
		}
		for i, v := range carried {
			m.Set(v, rows[i/columns/len(p.Fields)][i/columns%len(p.Fields)][i%columns])
		}
	})
	return &ir.Kernel{Func: m.Finish(), Name: "fused stencil", Size: [3]int{lanes, 1, 1}, Groups: [3]int{p.strips(), divideUp(p.Size[1], p.rows), 1}}
}

func (m *marcher) findColumns() {
	within := m.With(ir.Mul, m.lane, columns)
	unwrapped := m.Op(ir.Add, m.With(ir.Mul, m.Input(ir.GroupX), m.stripWidth()), within)
	inside := m.With(ir.ULt, m.With(ir.Sub, within, m.halo), m.stripWidth())
	for c := range columns {
		m.place[c] = program.Wrap(&m.Builder, unwrapped, c-m.halo, m.Size[0])
		m.writes[c] = m.Op(ir.And, inside, m.With(ir.ULt, unwrapped, m.Size[0]+m.halo-c))
	}
}

// rowAt gives the grid's row for a count of rows fetched.
func (m *marcher) rowAt(fetched *ir.Inst, offset int) *ir.Inst {
	return program.Wrap(&m.Builder, m.Op(ir.Add, m.top, fetched), offset-m.steps*m.Radius, m.Size[1])
}

// locate gives each column's index, offset and guard. If no lane's columns straddle the edge, they make one wide access.
func (m *marcher) locate(y *ir.Inst, visit func(c int, index *ir.Inst, offset int, writes *ir.Inst)) {
	start := m.With(ir.Mul, y, m.Size[0])
	aligned := m.Op(ir.Add, start, m.With(ir.Mul, m.With(ir.UDiv, m.place[0], columns), columns))
	for c := range columns {
		if m.Size[0]%columns == 0 {
			visit(c, aligned, c, m.writes[0])
		} else {
			visit(c, m.Op(ir.Add, start, m.place[c]), 0, m.writes[c])
		}
	}
}

func (m *marcher) fetch(fetched *ir.Inst) row {
	y, r := m.rowAt(fetched, 0), make(row, len(m.Fields))
	for field, mem := range m.Fields {
		m.locate(y, func(c int, index *ir.Inst, offset int, _ *ir.Inst) { r[field][c] = m.Load(mem, index, offset, ir.Yes) })
	}
	return r
}

func (m *marcher) deliver(r row, inBand *ir.Inst) {
	y := m.Op(ir.Add, m.top, inBand)
	m.If(m.Op(ir.And, m.With(ir.ULt, inBand, m.rows), m.With(ir.ULt, y, m.Size[1])), func() {
		for field, mem := range m.Spares {
			m.locate(y, func(c int, index *ir.Inst, offset int, writes *ir.Inst) {
				m.Store(mem, index, offset, writes, r[field][c])
			})
		}
	}, nil)
}

func (m *marcher) declare(r row) (vars []*ir.Var) {
	for _, field := range r {
		for _, value := range field {
			vars = append(vars, m.Declare(value))
		}
	}
	return vars
}

func (m *marcher) recall(vars []*ir.Var) (rows []row) {
	for i, v := range vars {
		if i%(columns*len(m.Fields)) == 0 {
			rows = append(rows, make(row, len(m.Fields)))
		}
		rows[len(rows)-1][i/columns%len(m.Fields)][i%columns] = m.Get(v)
	}
	return rows
}

// update computes the next step of the middle one of some rows.
func (m *marcher) update(near []row, y *ir.Inst, step int) row {
	// A tap's x is here a column of this lane, perhaps beyond its own.
	cells := map[program.Tap]*ir.Inst{}
	var borrowed []program.Tap
	for _, tap := range m.Taps() {
		for c := range columns {
			at := tap
			at.At[0] += c
			if cells[at] == nil && (at.At[0] < 0 || at.At[0] >= columns) {
				borrowed = append(borrowed, at)
			}
			cells[at] = near[m.Radius+at.At[1]][at.Field][(at.At[0]+columns)%columns]
		}
	}
	m.borrow(cells, borrowed)
	next := make(row, len(m.Fields))
	for c := range columns {
		results := m.Apply(&m.Builder, program.Place{m.place[c], y}, step, func(tap program.Tap) *ir.Inst {
			tap.At[0] += c
			return cells[tap]
		})
		for field, result := range results {
			next[field][c] = result
		}
	}
	return next
}

// borrow replaces some cells by the neighbouring lanes' values of them. The outermost lanes get values that mean nothing.
func (m *marcher) borrow(cells map[program.Tap]*ir.Inst, borrowed []program.Tap) {
	side := func(tap program.Tap) int { return (tap.At[0]+columns)/columns - 1 }
	if m.shuffles {
		for _, tap := range borrowed {
			cells[tap] = m.Emit(&ir.Inst{Op: ir.Shuffle, Imm: uint32(side(tap)), Args: [4]*ir.Inst{cells[tap]}})
		}
		return
	}
	m.exchange.Words = lanes*len(borrowed) + 2
	for i, tap := range borrowed {
		m.Store(m.exchange, m.lane, 1+lanes*i, ir.Yes, cells[tap])
	}
	m.Barrier()
	for i, tap := range borrowed {
		cells[tap] = m.Load(m.exchange, m.lane, 1+lanes*i+side(tap), ir.Yes)
	}
	m.Barrier()
}
