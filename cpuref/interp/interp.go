// Package interp runs shaders one invocation at a time, just as they were written. It is the portable
// reference for the other backends, and can check a shader while it runs.
package interp

import (
	"context"
	"io"
	"slices"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Device is the interpreter.
type Device struct {
	// Check ends a run with Findings after the first step that has a race, an access out of bounds,
	// a stored NaN, or atomics whose order matters.
	Check bool
	// Reversed runs workgroups and invocations from last to first.
	Reversed bool
	// Trace, if set, is sent the values of the invocation whose global identifier is Traced.
	Trace  io.Writer
	Traced [3]uint32
}

// CheckOverhead is how many times its buffers' size a checked program may need.
const CheckOverhead = 10

type instance struct {
	*host.Buffers
	device  Device
	code    map[program.Pass]*bytecode
	checker *checker
}

// Load gives a program its buffers.
func (d Device) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	in := &instance{Buffers: host.New(&program.Program{}), device: d}
	return in, in.Become(ctx, p)
}

func (in *instance) Become(_ context.Context, p *program.Program) error {
	in.Adopt(p)
	if in.code = map[program.Pass]*bytecode{}; in.device.Check {
		in.checker = newChecker(p)
	}
	return nil
}

func (in *instance) Run(ctx context.Context, batch program.Batch) (err error) {
	// The framework's own stages read past the ends of buffers, and take atomics' results, on purpose.
	watched := batch.Stage != program.Screen && batch.Stage < program.Survey
	passes := in.Program.Stages[batch.Stage]
	for step := batch.First; step < batch.First+batch.Count && err == nil; step++ {
		m := machine{ctx: ctx, buffers: in.Buffers, seed: batch.Seed, step: uint32(step), reversed: in.device.Reversed}
		if in.device.Trace != nil && watched {
			m.tracer = &tracer{out: in.device.Trace, invocation: in.device.Traced}
		}
		if in.checker != nil && watched {
			err = in.checkStage(&m, slices.DeleteFunc(slices.Clone(passes), func(pass program.Pass) bool { return !pass.RunsAt(step) }))
			continue
		}
		for i := 0; i < len(passes) && err == nil; i++ {
			if passes[i].RunsAt(step) {
				host.Time(batch, i, 1, func() { err = in.runPass(&m, passes[i]) })
			}
		}
	}
	return err
}

func (in *instance) runStage(m *machine, passes []program.Pass) error {
	for _, pass := range passes {
		if err := in.runPass(m, pass); err != nil {
			return err
		}
	}
	return nil
}

func (in *instance) runPass(m *machine, pass program.Pass) error {
	if in.code[pass] == nil {
		in.code[pass] = flatten(pass.Kernel)
	}
	if err := m.dispatch(in.code[pass]); err != nil {
		return err
	}
	if pass.Stencil != nil {
		m.buffers.Exchange(pass.Stencil)
	}
	return nil
}
