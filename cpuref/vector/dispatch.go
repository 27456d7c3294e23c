package vector

import (
	"context"
	"time"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// dispatch is a compiled pass.
type dispatch struct {
	code    *jit.Code
	stencil *program.Stencil
	box     [3]int
	gangs   int
	// tallies are the memories that each worker accumulates by itself, and the operation that joins the results.
	tallies map[*ir.Memory]ir.Op
	workers []dispatchWorker
	// work is how many instructions the pass took last time, and pace the nanoseconds for each, as measured now and then.
	work, runs int
	pace       float64

	buffers    *host.Buffers
	ctx        context.Context
	seed, step uint32
	tasks      int
}

type dispatchWorker struct {
	thread  *jit.Thread
	tallies map[*ir.Memory][]uint32
}

// findTallies picks the small buffers that see only one kind of atomic, whose results go unused.
// Threads would spend their time fighting over those.
func findTallies(k *ir.Kernel) map[*ir.Memory]ir.Op {
	const maxWords = 1 << 16
	tallies, spoilt, uses := map[*ir.Memory]ir.Op{}, map[*ir.Memory]bool{}, k.UseCounts()
	ir.Walk(k.Body, func(in *ir.Inst) {
		if in.Mem == nil || in.Mem.Space != ir.Storage || spoilt[in.Mem] {
			return
		}
		join, seen := tallies[in.Mem]
		if in.Op != ir.Atomic || in.Kind < ir.AtomicAdd || uses[in.ID] > 0 || seen && join != ir.Combiner[in.Kind] ||
			in.Mem.Words > min(maxWords, k.GroupCount()*k.Invocations()/8) {
			spoilt[in.Mem] = true
			delete(tallies, in.Mem)
			return
		}
		tallies[in.Mem] = ir.Combiner[in.Kind]
	})
	return tallies
}

var identities = map[ir.Op]uint32{ir.And: ir.True, ir.UMin: ir.True, ir.SMin: ^ir.SignBit, ir.SMax: ir.SignBit}

func newDispatch(pass program.Pass, buffers *host.Buffers, threads int) (_ runner, err error) {
	s := plan(pass.Kernel)
	d := &dispatch{stencil: pass.Stencil, buffers: buffers, box: s.box, gangs: s.gangs, workers: make([]dispatchWorker, threads), work: 1 << 30, pace: 1}
	if threads > 1 {
		d.tallies = findTallies(pass.Kernel)
	}
	d.code, err = jit.Compile(s.Func, s.limits(), func(mem *ir.Memory) bool {
		_, tallied := d.tallies[mem]
		return threads > 1 && mem.Space == ir.Storage && !tallied
	})
	if err != nil {
		return nil, err
	}
	return d, nil
}

// prepare gives a worker its thread, bound to the buffers as they now lie. Worker 0 tallies in the real ones.
func (d *dispatch) prepare(worker int) *jit.Thread {
	w := &d.workers[worker]
	if w.thread == nil {
		w.thread, w.tallies = d.code.NewThread(d.gangs), map[*ir.Memory][]uint32{}
		for mem, join := range d.tallies {
			if worker > 0 {
				w.tallies[mem] = host.Allocate(mem.Words, worker)
				for i := range mem.Words {
					w.tallies[mem][i] = identities[join]
				}
			}
		}
	}
	for _, mem := range d.code.Storage() {
		w.thread.Bind(mem, d.buffers.Words(mem.Buffer))
	}
	for mem, words := range w.tallies {
		w.thread.Bind(mem, words)
	}
	return w.thread
}

func (d *dispatch) joinTallies() {
	for mem, join := range d.tallies {
		total, identity := d.buffers.Words(mem.Buffer), identities[join]
		for _, w := range d.workers {
			tally := w.tallies[mem]
			for i, word := range tally {
				if word != identity {
					total[i], tally[i] = ir.Eval(join, total[i], word, 0), identity
				}
			}
		}
	}
}

// runUnits runs a stretch of the box, as parts of rows and runs of whole ones.
func (d *dispatch) runUnits(thread *jit.Thread, unit, end int) (work int) {
	width, height := d.box[0], d.box[1]
	for unit < end && d.ctx.Err() == nil {
		x, y, z := unit%width, unit/width%height, unit/width/height
		columns, rows := min(width-x, end-unit), 1
		if columns == width {
			rows = min(height-y, (end-unit)/width)
		}
		thread.Set(firstX, uint32(x), uint32(x+columns), uint32(y), uint32(y+rows), uint32(z))
		work += thread.Run(d.ctx)
		unit += columns * rows
	}
	return work
}

func (d *dispatch) units() int { return d.box[0] * d.box[1] * d.box[2] }

func (d *dispatch) do(worker, task int) int {
	const timedEvery = 32
	thread := d.prepare(worker)
	thread.Set(ir.Step, d.step, d.seed)
	first, end := d.units()*task/d.tasks, d.units()*(task+1)/d.tasks
	if task > 0 || d.runs > 2 && d.runs%timedEvery != 0 {
		return d.runUnits(thread, first, end)
	}
	began := time.Now()
	work := d.runUnits(thread, first, end)
	d.pace = min(float64(time.Since(began)+1)/float64(max(work, 1)), 2*d.pace) // a thread may have been interrupted
	return work
}

func (d *dispatch) run(ctx context.Context, p *pool, batch program.Batch) {
	// A shorter task costs more to hand over than to do.
	const leastTask, tasksPerThread = 8 * time.Microsecond, 16
	worthwhile := int(min(float64(d.work)*d.pace/float64(leastTask), float64(tasksPerThread*p.threads)))
	d.ctx, d.seed, d.step, d.tasks, d.runs = ctx, batch.Seed, uint32(batch.First), max(1, min(d.units(), worthwhile)), d.runs+1
	d.work = p.run(d.tasks, d)
	if d.joinTallies(); d.stencil != nil {
		d.buffers.Exchange(d.stencil)
	}
}

func (d *dispatch) close() { d.code.Close() }
