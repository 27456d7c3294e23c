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
	program *program.Program
	pool    *pool
	// Passes are compiled when they first run.
	dispatches map[program.Pass]*dispatch
	tilings    map[*program.Stencil]*tiling
}

// Load gives a program its buffers.
func (d Device) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	if jit.Unit() == "" {
		return interp.Device{}.Load(ctx, p)
	}
	return &instance{
		Buffers: host.New(p), program: p, pool: newPool(d.threads()),
		dispatches: map[program.Pass]*dispatch{}, tilings: map[*program.Stencil]*tiling{},
	}, nil
}

func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	if s := in.program.LoneStencil(batch.Stage); s != nil && s.Fusable() && batch.Count > 1 {
		return in.runFused(ctx, s, batch)
	}
	for step := batch.First; step < batch.First+batch.Count && ctx.Err() == nil; step++ {
		for _, pass := range in.program.Stages[batch.Stage] {
			if err := in.runPass(ctx, pass, batch.Seed, uint32(step)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (in *instance) Close() {
	in.pool.close()
	for _, d := range in.dispatches {
		d.code.Close()
	}
	for _, t := range in.tilings {
		t.code.Close()
	}
	in.dispatches, in.tilings = nil, nil
	in.Buffers.Close()
}
