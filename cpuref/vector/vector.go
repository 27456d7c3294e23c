// Package vector runs programs as machine code, one invocation to a SIMD lane, on all cores.
package vector

import (
	"context"
	"fmt"
	"runtime"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/cpuref/internal/jit"
	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Device is the vector compiler. On a processor with neither AVX2 nor NEON it is the interpreter.
type Device struct {
	// Threads defaults to the cores that the process may use.
	Threads int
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

type instance struct {
	*host.Buffers
	program    *program.Program
	pool       *pool
	dispatches map[program.Pass]*dispatch
	tiling     *tiling
}

// Load gives a program its buffers.
func (d Device) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	if jit.Unit() == "" {
		return interp.Device{}.Load(ctx, p)
	}
	in := &instance{Buffers: host.New(p), program: p, pool: newPool(d.threads()), dispatches: map[program.Pass]*dispatch{}}
	err := in.compile(program.Step)
	if s := p.FusableStencil(); s != nil && err == nil {
		in.tiling, err = newTiling(s, in.Buffers, d.threads())
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *instance) compile(stage program.Stage) error {
	for _, pass := range in.program.Stages[stage] {
		if in.dispatches[pass] == nil {
			d, err := newDispatch(pass.Kernel, in.Buffers, in.pool.threads)
			if err != nil {
				return err
			}
			in.dispatches[pass] = d
		}
	}
	return nil
}

func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	if in.tiling != nil && batch.Stage == program.Step {
		in.tiling.run(ctx, in.pool, batch)
		return ctx.Err()
	}
	if err := in.compile(batch.Stage); err != nil {
		return err
	}
	for step := batch.First; step < batch.First+batch.Count && ctx.Err() == nil; step++ {
		for _, pass := range in.program.Stages[batch.Stage] {
			if in.dispatches[pass].run(ctx, in.pool, batch.Seed, uint32(step)); pass.Stencil != nil {
				in.Exchange(pass.Stencil)
			}
		}
	}
	return ctx.Err()
}

func (in *instance) Stride() int {
	if in.tiling == nil {
		return 1
	}
	return in.tiling.steps
}

func (in *instance) Close() {
	in.pool.close()
	for _, d := range in.dispatches {
		d.code.Close()
	}
	if in.tiling != nil {
		in.tiling.code.Close()
	}
	in.dispatches, in.tiling = nil, nil
	in.Buffers.Close()
}
