package vector

import (
	"context"
	"slices"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// wavefront takes a stencil through several steps in one sweep over memory, with no copies and no cell done twice.
//
// The grid is cut into bands of slices: rows, or in 3-D planes. Each band first does all that it can without
// its neighbours, which is a radius less at each end with every step; later steps follow close behind earlier
// ones, while their slices are in the cache. Then the wedges left between the bands are filled in.
// Even steps go from the fields to the spares, and odd ones back.
type wavefront struct {
	*program.Stencil
	code             *jit.Code
	from, to, others []*ir.Memory
	threads          []*jit.Thread
	buffers          *host.Buffers
	// steps is the most in one sweep, and block the slices by which it advances.
	slices, bands, steps, block int

	ctx    context.Context
	batch  program.Batch
	wedges bool
}

// suitsWavefront leaves out the grids that are too narrow for whole vectors.
func suitsWavefront(s *program.Stencil) bool { return s != nil && s.Size[0] >= 2*jit.Lanes() }

func (f *wavefront) cut(threads int) {
	const deepest, cacheBytes, cellsPerCall, leastCellsPerBand, bandsPerThread = 14, 8 << 20, 4096, 2048, 4
	cells, radius := f.Fields[0].Words, max(f.Radius, 1)
	f.slices = f.Size[f.Axes-1]
	sliceCells := cells / f.slices
	f.block = divideUp(cellsPerCall, sliceCells)
	f.bands = max(1, min(threads, f.slices, cells/leastCellsPerBand))
	f.steps = max(1, min(deepest, f.slices/f.bands/(2*radius), cacheBytes/(8*len(f.Fields)*sliceCells*radius)))
	for program.Round%f.steps != 0 {
		f.steps--
	}
	if threads > 1 { // more bands even out the threads, as long as the wedges stay a small part
		f.bands *= max(1, min(bandsPerThread, f.slices/f.bands/(16*f.steps*radius)))
	}
}

func newWavefront(s *program.Stencil, buffers *host.Buffers, threads int) (f *wavefront, err error) {
	f = &wavefront{Stencil: s, buffers: buffers, threads: make([]*jit.Thread, threads)}
	f.cut(threads)
	for _, field := range s.Fields {
		mem := ir.Memory{Name: field.Name, Words: field.Words + 2*lead, Stride: 1, Trusted: true}
		f.from, f.to = append(f.from, new(mem)), append(f.to, new(mem))
	}
	limits := map[ir.InputKind]uint32{endY: uint32(s.Size[1]), atZ: uint32(s.Size[2] - 1)}
	if f.code, err = jit.Compile((&rowWriter{Stencil: s, from: f.from, to: f.to}).build(), limits, nil); err != nil {
		return nil, err
	}
	f.others = slices.DeleteFunc(f.code.Storage(), func(mem *ir.Memory) bool { return mem.Trusted })
	return f, nil
}

// advance takes some slices through one of the batch's steps.
func (f *wavefront) advance(thread *jit.Thread, step, first, end int) {
	if first >= end {
		return
	}
	for i, field := range f.Fields {
		pair := [2]*ir.Memory{field, f.Spares[i]}
		thread.Bind(f.from[i], host.WithLead(f.buffers.Words(pair[step%2].Buffer), lead))
		thread.Bind(f.to[i], host.WithLead(f.buffers.Words(pair[1-step%2].Buffer), lead))
	}
	if thread.Set(ir.Step, uint32(f.batch.First+step), f.batch.Seed); f.Axes == 2 {
		thread.Set(firstY, uint32(first), uint32(end), 0)
		thread.Run(f.ctx)
		return
	}
	for z := first; z < end; z++ {
		thread.Set(firstY, 0, uint32(f.Size[1]), uint32(z))
		thread.Run(f.ctx)
	}
}

func (f *wavefront) do(worker, band int) int {
	if f.threads[worker] == nil {
		f.threads[worker] = f.code.NewThread(1)
	}
	thread, first, end := f.threads[worker], f.slices*band/f.bands, f.slices*(band+1)/f.bands
	for _, mem := range f.others {
		thread.Bind(mem, f.buffers.Words(mem.Buffer))
	}
	for step := 1; step < f.batch.Count && f.wedges; step++ {
		f.advance(thread, step, end-step*f.Radius, end)
		f.advance(thread, step, end%f.slices, end%f.slices+step*f.Radius)
	}
	for front := first; front < end && !f.wedges && f.ctx.Err() == nil; front += f.block {
		for step := range f.batch.Count {
			lag := step * f.Radius
			f.advance(thread, step, max(front-lag, first+lag), min(front+f.block, end)-lag)
		}
	}
	return 0
}

func (f *wavefront) run(ctx context.Context, p *pool, batch program.Batch) {
	f.ctx, f.batch = ctx, batch
	for end := batch.First + batch.Count; f.batch.First < end && ctx.Err() == nil; f.batch.First += f.batch.Count {
		f.batch.Count, f.wedges = min(end-f.batch.First, f.steps), false
		if p.run(f.bands, f); f.batch.Count > 1 {
			f.wedges = true
			p.run(f.bands, f)
		}
		if f.batch.Count%2 == 1 {
			f.buffers.Exchange(f.Stencil)
		}
	}
}

func (f *wavefront) close() { f.code.Close() }
