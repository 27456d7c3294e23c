// Package vector runs programs as machine code, one invocation to a SIMD lane, on all cores.
package vector

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Device is the vector compiler. On a processor with neither AVX2 nor NEON it is the interpreter.
type Device struct {
	// Threads defaults to the cores that the process may use.
	Threads int
	// SpareEighths, if set, says from moment to moment how much of them to leave to other work.
	SpareEighths *atomic.Int32
}

func (d Device) threads() int {
	if d.Threads > 0 {
		return d.Threads
	}
	return runtime.GOMAXPROCS(0)
}

func (d Device) String() string {
	if jit.Unit() == "" {
		return "the interpreter on 1 thread, as this processor has neither AVX2 nor NEON"
	}
	if d.threads() == 1 {
		return jit.Unit() + " on 1 thread"
	}
	return fmt.Sprintf("%s on %d threads", jit.Unit(), d.threads())
}

// runner is a compiled pass. Only a wavefront that is the whole of its stage is given more than one step at a time.
type runner interface {
	run(ctx context.Context, p *pool, batch program.Batch)
	close()
}

type instance struct {
	*host.Buffers
	pool     *pool
	compiled map[program.Pass]runner
	stages   map[program.Stage][]runner
}

// Load gives a program its buffers.
func (d Device) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	if jit.Unit() == "" {
		return interp.Device{}.Load(ctx, p)
	}
	in := &instance{Buffers: host.New(&program.Program{}), pool: &pool{threads: d.threads(), spareEighths: cmp.Or(d.SpareEighths, new(atomic.Int32))}, compiled: map[program.Pass]runner{}}
	if err := in.Become(ctx, p); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *instance) Become(_ context.Context, p *program.Program) error {
	in.Adopt(p)
	in.keepOnly(slices.Concat(p.Stages[:]...))
	_, err := in.compile(program.Step)
	return err
}

func (in *instance) keepOnly(passes []program.Pass) {
	in.stages = map[program.Stage][]runner{}
	for pass, r := range in.compiled {
		if !slices.Contains(passes, pass) {
			r.close()
			delete(in.compiled, pass)
		}
	}
}

func (in *instance) compile(stage program.Stage) ([]runner, error) {
	passes := in.Program.Stages[stage]
	if len(in.stages[stage]) == len(passes) {
		return in.stages[stage], nil
	}
	runners := make([]runner, len(passes))
	err := machine.Each(len(passes), func(i int) (err error) {
		runners[i], err = in.runnerFor(passes[i])
		return err
	})
	for i, r := range runners {
		if r != nil {
			in.compiled[passes[i]] = r
		}
	}
	if err == nil {
		in.stages[stage] = runners
	}
	return runners, err
}

func (in *instance) runnerFor(pass program.Pass) (runner, error) {
	switch {
	case in.compiled[pass] != nil:
		return in.compiled[pass], nil
	case suitsWavefront(pass.Stencil):
		return newWavefront(pass.Stencil, in.Buffers, in.pool.threads)
	}
	return newDispatch(pass, in.Buffers, in.pool.threads)
}

func (in *instance) Stride() int {
	if passes := in.stages[program.Step]; len(passes) == 1 {
		if f, fused := passes[0].(*wavefront); fused && in.Program.Stages[program.Step][0].Every <= 1 {
			return f.steps
		}
	}
	return 1
}

func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	passes, err := in.compile(batch.Stage)
	if err != nil {
		return err
	}
	end := batch.First + batch.Count
	if batch.Stage != program.Step || in.Stride() == 1 {
		batch.Count = 1
	}
	for ; batch.First < end && ctx.Err() == nil; batch.First += batch.Count {
		for i, pass := range passes {
			if in.Program.Stages[batch.Stage][i].RunsAt(batch.First) {
				host.Time(batch, i, batch.Count, func() { pass.run(ctx, in.pool, batch) })
			}
		}
	}
	return ctx.Err()
}

func (in *instance) Close() {
	in.pool.close()
	in.keepOnly(nil)
	in.Buffers.Close()
}
