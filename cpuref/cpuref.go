// Package cpuref holds the twins: the five built-in kernels written again by hand, in plain scalar Go
// on one thread. They share no code with the compiler, so that they can catch its mistakes.
package cpuref

import (
	"context"
	"unsafe"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/wgsl/program"
)

// twin is a kernel's set-up and step.
type twin struct{ setup, step func(*scene) }

var twins = map[string]twin{
	"connectome": {connectomeSetup, connectomeStep},
	"grayscott":  {grayScottSetup, grayScottStep},
	"shield":     {func(*scene) {}, shieldStep},
	"vitals":     {vitalsSetup, vitalsStep},
	"wilderness": {wildernessSetup, wildernessStep},
}

// Reference runs a program's twin, or the interpreter where there is none.
type Reference struct{}

// resident is an instance whose buffers are in this process.
type resident interface {
	program.Instance
	Words(buffer int) []uint32
}

// scene is a program as a twin sees it. Stages that have no twin go to the instance underneath.
type scene struct {
	resident
	*program.Program
	twin       twin
	seed, step uint32
}

// Load gives a program its buffers.
func (Reference) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	twin, ok := twins[p.Twin]
	if !ok {
		return interp.Device{}.Load(ctx, p)
	}
	under, err := vector.Device{Threads: 1}.Load(ctx, p)
	if err != nil {
		return nil, err
	}
	return &scene{resident: under.(resident), Program: p, twin: twin}, nil
}

func (s *scene) Run(ctx context.Context, batch program.Batch) error {
	run := map[program.Stage]func(*scene){program.Setup: s.twin.setup, program.Step: s.twin.step}[batch.Stage]
	if run == nil {
		return s.resident.Run(ctx, batch)
	}
	for i := 0; i < batch.Count && ctx.Err() == nil; i++ {
		s.seed, s.step = batch.Seed, uint32(batch.First+i)
		run(s)
	}
	return ctx.Err()
}

func (s *scene) Become(ctx context.Context, p *program.Program) error {
	s.Program, s.twin = p, twins[p.Twin]
	return s.resident.Become(ctx, p)
}

func (s *scene) number(param string) float32 { return flush(float32(s.Params[param])) }

func (s *scene) count(param string) int { return int(s.Params[param]) }

// buffer views a buffer as elements of the type that mirrors its WGSL layout.
func buffer[T any](s *scene, name string) []T {
	var element T
	words := s.Words(s.Find(name))
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), 4*len(words)/int(unsafe.Sizeof(element)))
}
