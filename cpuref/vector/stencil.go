package vector

import (
	"context"
	"math"
	"slices"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

const (
	// sideHalo is the cells that a tile borrows on its left and right: a whole number of vectors.
	sideHalo = 8
	// rowsAtOnce share the loads of the rows between them.
	rowsAtOnce = 2
	// origin is the three arguments that say where in the grid a tile's first cell lies.
	origin = atZ + 1
)

// tiling runs several steps of a stencil on one tile after another. A tile is copied out with a halo,
// which shrinks by the radius at each step.
type tiling struct {
	*program.Stencil
	code     *jit.Code
	from, to []*ir.Memory
	others   []*ir.Memory
	steps    int
	// A tile's extent without its halo, and how many there are along each axis.
	tile, tiles  [3]int
	pitch, plane int
	workers      []tileWorker

	ctx     context.Context
	buffers *host.Buffers
	batch   program.Batch
}

type tileWorker struct {
	thread   *jit.Thread
	from, to [][]uint32
}

// cut sizes the tiles so that a worker's two copies of one stay in its cache, and so that threads get equal shares.
func (t *tiling) cut(threads int) {
	const leastCellsToShare = 2048
	halo, widest, bytes := 8, 512, 384<<10
	if t.Axes == 3 {
		halo, widest, bytes = 4, 256, 4<<20
	}
	t.steps = halo / t.Radius
	halo = t.steps * t.Radius
	t.tiles[0] = divideUp(t.Size[0], max(widest/len(t.Fields), 64))
	t.tile[0] = divideUp(divideUp(t.Size[0], t.tiles[0]), jit.Lanes()) * jit.Lanes()
	t.pitch = t.tile[0] + 2*sideHalo
	side := int(math.Pow(float64(bytes/(8*len(t.Fields)*t.pitch)), 1/float64(t.Axes-1)))
	for axis := 1; axis < 3; axis++ {
		t.tiles[axis] = divideUp(t.Size[axis], max(side-2*halo, 4*halo))
	}
	for t.count()%threads != 0 && t.count() < 8*threads && t.tile[0]*t.Size[1]*t.Size[2]/t.count() >= 2*leastCellsToShare {
		t.tiles[1]++
	}
	for axis := range t.tile {
		t.tile[axis] = max(t.tile[axis], divideUp(t.Size[axis], t.tiles[axis]))
		t.tiles[axis] = divideUp(t.Size[axis], t.tile[axis])
	}
	t.plane = t.pitch * (t.tile[1] + 2*halo + rowsAtOnce)
}

func (t *tiling) count() int { return t.tiles[0] * t.tiles[1] * t.tiles[2] }

func newTiling(s *program.Stencil, buffers *host.Buffers, threads int) (t *tiling, err error) {
	t = &tiling{Stencil: s, buffers: buffers, workers: make([]tileWorker, threads)}
	t.cut(threads)
	planes := t.tile[2] + 2*t.steps*s.Reach(2)
	for _, field := range s.Fields {
		tile := ir.Memory{Name: field.Name, Words: t.offset(0, 1, planes), Stride: 1, Trusted: true}
		t.from, t.to = append(t.from, new(tile)), append(t.to, new(tile))
	}
	limits := map[ir.InputKind]uint32{endX: uint32(t.pitch), endY: uint32(t.plane / t.pitch), atZ: uint32(planes - 1)}
	for axis, n := range s.Size {
		limits[origin+ir.InputKind(axis)] = uint32(n - 1)
	}
	if t.code, err = jit.Compile(t.onePlane(), limits, nil); err != nil {
		return nil, err
	}
	t.others = slices.DeleteFunc(t.code.Storage(), func(mem *ir.Memory) bool { return mem.Trusted })
	return t, nil
}

// onePlane updates the cells that lie a radius further in y and z than those in its arguments.
func (t *tiling) onePlane() *ir.Func {
	b := &ir.Builder{}
	b.For(b.Input(firstY), b.Input(endY), rowsAtOnce, func(top *ir.Inst) {
		start := b.Op(ir.Add, b.With(ir.Mul, b.Input(atZ), t.plane), b.With(ir.Mul, top, t.pitch))
		b.For(b.Input(firstX), b.Input(endX), jit.Lanes(), func(left *ir.Inst) {
			at := program.Place{b.Op(ir.Add, left, b.Input(ir.Lane)), top, b.Input(atZ)}
			index := b.Op(ir.Add, start, at[0])
			for row := range rowsAtOnce {
				centre := [3]int{0, t.Radius + row, t.Reach(2)}
				var place program.Place
				for axis := range place {
					place[axis] = program.Wrap(b, b.Op(ir.Add, b.Input(origin+ir.InputKind(axis)), at[axis]), centre[axis], t.Size[axis])
				}
				results := t.Apply(b, place, 0, func(tap program.Tap) *ir.Inst {
					return b.Load(t.from[tap.Field], index, t.offset(tap.At[0], centre[1]+tap.At[1], centre[2]+tap.At[2]), ir.Yes)
				})
				for field, result := range results {
					b.Store(t.to[field], index, t.offset(0, centre[1], centre[2]), ir.Yes, result)
				}
			}
		})
	})
	return b.Finish()
}

// offset leaves room for the first cell's left neighbours.
func (t *tiling) offset(x, y, z int) int { return 16 + z*t.plane + y*t.pitch + x }

func (t *tiling) prepare(worker int) *tileWorker {
	w := &t.workers[worker]
	if w.thread == nil {
		w.thread = t.code.NewThread(1)
		for i, mem := range t.from {
			w.from, w.to = append(w.from, host.Allocate(mem.Words, 2*i)), append(w.to, host.Allocate(mem.Words, 2*i+1))
		}
		for _, mem := range t.others {
			w.thread.Bind(mem, t.buffers.Words(mem.Buffer))
		}
	}
	return w
}

// line is a row of the grid, wrapped in y and z.
func (t *tiling) line(mem *ir.Memory, y, z int) []uint32 {
	return t.buffers.Words(mem.Buffer)[(z%t.Size[2]*t.Size[1]+y%t.Size[1])*t.Size[0]:][:t.Size[0]]
}

// do takes one tile through the batch, from the fields into their spares.
func (t *tiling) do(worker, tile int) int {
	if t.ctx.Err() != nil {
		return 0
	}
	w := t.prepare(worker)
	halo := [3]int{sideHalo, t.batch.Count * t.Radius, t.batch.Count * t.Reach(2)}
	var first, extent, corner [3]int
	for axis, size := range t.Size {
		first[axis], tile = tile%t.tiles[axis]*t.tile[axis], tile/t.tiles[axis]
		extent[axis], corner[axis] = min(t.tile[axis], size-first[axis]), ((first[axis]-halo[axis])%size+size)%size
	}
	for i, field := range t.Fields {
		for z := range extent[2] + 2*halo[2] {
			for y := range extent[1] + 2*halo[1] {
				line, rest := t.line(field, corner[1]+y, corner[2]+z), w.from[i][t.offset(0, y, z):][:extent[0]+2*sideHalo]
				for rest = rest[copy(rest, line[corner[0]:]):]; len(rest) > 0; {
					rest = rest[copy(rest, line):]
				}
			}
		}
	}
	w.thread.Set(origin, uint32(corner[0]), uint32(corner[1]), uint32(corner[2]))
	for done := range t.batch.Count {
		t.step(w, extent, done)
	}
	for i, spare := range t.Spares {
		for z := range extent[2] {
			for y := range extent[1] {
				copy(t.line(spare, first[1]+y, first[2]+z)[first[0]:][:extent[0]], w.from[i][t.offset(sideHalo, halo[1]+y, halo[2]+z):])
			}
		}
	}
	return 0
}

func (t *tiling) step(w *tileWorker, extent [3]int, done int) {
	for i := range t.Fields {
		w.thread.Bind(t.from[i], w.from[i])
		w.thread.Bind(t.to[i], w.to[i])
	}
	ahead := t.batch.Count - done - 1
	lost, kept := done*t.Radius, ahead*t.Radius
	w.thread.Set(ir.Step, uint32(t.batch.First+done), t.batch.Seed)
	w.thread.Set(firstX, uint32((sideHalo-kept)&-jit.Lanes()), uint32(sideHalo+extent[0]+kept), uint32(lost), uint32(lost+extent[1]+2*kept))
	for z := range extent[2] + 2*ahead*t.Reach(2) {
		w.thread.Set(atZ, uint32(done*t.Reach(2)+z))
		w.thread.Run(t.ctx)
	}
	w.from, w.to = w.to, w.from
}

func (t *tiling) run(ctx context.Context, p *pool, batch program.Batch) {
	t.ctx, t.batch = ctx, batch
	for end := batch.First + batch.Count; t.batch.First < end && ctx.Err() == nil; t.batch.First += t.batch.Count {
		t.batch.Count = min(end-t.batch.First, t.steps)
		p.run(t.count(), t)
		t.buffers.Exchange(t.Stencil)
	}
}
