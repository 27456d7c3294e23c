package vector

import (
	"context"
	"slices"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

const (
	// tileBytes is the size of a worker's two copies of a tile, which should fit its level 2 cache.
	tileBytes = 384 << 10
	// maxHalo is the most cells that a tile borrows on each side.
	maxHalo = 8
	// rowsAtOnce share the loads of the rows between them.
	rowsAtOnce = 2
)

// Where in the grid a tile's first cell lies.
const (
	originX = atZ + 1 + iota
	originY
)

// tiling runs several steps of a stencil on one tile after another. A tile is copied out with a halo,
// which shrinks by the radius at each step.
type tiling struct {
	*program.Stencil
	code          *jit.Code
	from, to      []*ir.Memory
	width, height int // of a tile without its halo
	pitch, halo   int
	workers       []tileWorker
}

type tileWorker struct {
	thread   *jit.Thread
	from, to [][]uint32
}

func newTiling(s *program.Stencil, threads int) (t *tiling, err error) {
	const widest, leastCellsToShare = 512, 2048
	t = &tiling{Stencil: s, halo: maxHalo / s.Radius * s.Radius, workers: make([]tileWorker, threads)}
	across := divideUp(s.Width, max(widest/len(s.Fields), 64))
	t.width = divideUp(divideUp(s.Width, across), jit.Lanes()) * jit.Lanes()
	t.pitch = t.width + 2*maxHalo
	down := divideUp(s.Height, max(tileBytes/(8*len(s.Fields)*t.pitch)-2*t.halo, 4*t.halo))
	for across*down%threads != 0 && across*down < 8*threads && t.width*s.Height/(down+1) >= leastCellsToShare {
		down++
	}
	t.height = divideUp(s.Height, down)
	for _, field := range s.Fields {
		tile := ir.Memory{Name: field.Name, Words: t.pitch * (t.height + 2*t.halo + rowsAtOnce), Stride: 1, Trusted: true}
		t.from, t.to = append(t.from, new(tile)), append(t.to, new(tile))
	}
	limits := map[ir.InputKind]uint32{originX: uint32(s.Width - 1), originY: uint32(s.Height - 1), endX: uint32(t.pitch), endY: uint32(t.height + 2*t.halo)}
	if t.code, err = jit.Compile(t.oneStep(), limits, nil); err != nil {
		return nil, err
	}
	return t, nil
}

// oneStep updates the rows that lie a radius below those in its arguments.
func (t *tiling) oneStep() *ir.Func {
	b := &ir.Builder{}
	b.For(b.Input(firstY), b.Input(endY), rowsAtOnce, func(top *ir.Inst) {
		b.For(b.Input(firstX), b.Input(endX), jit.Lanes(), func(left *ir.Inst) {
			column := b.Op(ir.Add, left, b.Input(ir.Lane))
			index := b.Op(ir.Add, b.With(ir.Mul, top, t.pitch), column)
			x := b.With(ir.URem, b.Op(ir.Add, b.Input(originX), column), t.Width)
			for row := t.Radius; row < t.Radius+rowsAtOnce; row++ {
				y := program.Wrap(b, b.Op(ir.Add, b.Input(originY), top), row, t.Height)
				results := t.Apply(b, x, y, 0, func(tap program.Tap) *ir.Inst {
					return b.Load(t.from[tap.Field], index, t.offset(tap.DX, row+tap.DY), ir.Yes)
				})
				for field, result := range results {
					b.Store(t.to[field], index, t.offset(0, row), ir.Yes, result)
				}
			}
		})
	})
	return b.Finish()
}

// offset leaves room for the first cell's left neighbours.
func (t *tiling) offset(column, row int) int { return 16 + row*t.pitch + column }

func modulo(n, period int) int { return (n%period + period) % period }

func (t *tiling) prepare(worker int, buffers *host.Buffers) *tileWorker {
	w := &t.workers[worker]
	if w.thread == nil {
		w.thread = t.code.NewThread(1)
		for i, mem := range t.from {
			w.from, w.to = append(w.from, host.Allocate(mem.Words, 2*i)), append(w.to, host.Allocate(mem.Words, 2*i+1))
		}
	}
	for _, mem := range t.code.Storage() {
		if !slices.Contains(t.from, mem) && !slices.Contains(t.to, mem) {
			w.thread.Bind(mem, buffers.Words(mem.Buffer))
		}
	}
	return w
}

// advance takes the tile whose first cell is at x, y through a batch, from the fields into their spares.
func (t *tiling) advance(ctx context.Context, w *tileWorker, buffers *host.Buffers, x, y int, batch program.Batch) {
	width, height, halo := min(t.width, t.Width-x), min(t.height, t.Height-y), batch.Count*t.Radius
	left, top := modulo(x-maxHalo, t.Width), modulo(y-halo, t.Height)
	for i, field := range t.Fields {
		grid := buffers.Words(field.Buffer)
		for row := range height + 2*halo {
			line, rest := grid[(top+row)%t.Height*t.Width:][:t.Width], w.from[i][t.offset(0, row):][:width+2*maxHalo]
			for rest = rest[copy(rest, line[left:]):]; len(rest) > 0; {
				rest = rest[copy(rest, line):]
			}
		}
	}
	for done := range batch.Count {
		for i := range t.Fields {
			w.thread.Bind(t.from[i], w.from[i])
			w.thread.Bind(t.to[i], w.to[i])
		}
		lost, kept := done*t.Radius, halo-(done+1)*t.Radius
		w.thread.Set(ir.Step, uint32(batch.First+done), batch.Seed)
		w.thread.Set(firstX, uint32((maxHalo-kept)&-jit.Lanes()), uint32(maxHalo+width+kept), uint32(lost), uint32(lost+height+2*kept), 0, uint32(left), uint32(top))
		w.thread.Run(ctx)
		w.from, w.to = w.to, w.from
	}
	for i, spare := range t.Spares {
		grid := buffers.Words(spare.Buffer)
		for row := range height {
			copy(grid[(y+row)*t.Width+x:][:width], w.from[i][t.offset(maxHalo, halo+row):])
		}
	}
}

func (in *instance) runFused(ctx context.Context, batch program.Batch) {
	t, s := in.tiling, in.tiling.Stencil
	across := divideUp(s.Width, t.width)
	for end := batch.First + batch.Count; batch.First < end && ctx.Err() == nil; batch.First += batch.Count {
		batch.Count = min(end-batch.First, t.halo/s.Radius)
		in.pool.run(across*divideUp(s.Height, t.height), func(worker, tile int) int {
			if ctx.Err() == nil {
				t.advance(ctx, t.prepare(worker, in.Buffers), in.Buffers, tile%across*t.width, tile/across*t.height, batch)
			}
			return 0
		})
		in.Exchange(s)
	}
}
