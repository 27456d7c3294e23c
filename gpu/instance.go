package gpu

import (
	"context"
	"maps"
	"slices"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

type instance struct {
	Device
	program *program.Program
	slabs   slabs
	// buffers are by the slabs' numbers; a stencil pass exchanges some.
	buffers   []webgpu.Buffer
	pipelines map[*ir.Kernel]*pipeline
	// fused, if there is one, does several steps at once by a tiling.
	fused  []program.Pass
	tiling tiling
	// rounds is how many times each stage's passes fit in a submission.
	rounds map[program.Stage]int

	// handles are the child's numbers for buffers, and compiled those for pipelines, by their text.
	handles  map[webgpu.Buffer]int
	compiled map[string]int
}

type pipeline struct {
	*exact.Shader
	id       int
	bindings []binding
}

type binding struct {
	buffers []webgpu.Buffer
	id      int
}

// Load gives a program its buffers.
func (d Device) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	if err := d.Open(ctx); err != nil {
		return nil, err
	}
	in := &instance{Device: d, program: &program.Program{}, handles: map[webgpu.Buffer]int{}, compiled: map[string]int{}}
	if err := in.Become(ctx, p); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (in *instance) Become(ctx context.Context, p *program.Program) error {
	constants := p.NewConstants(in.program)
	sameCode := slices.EqualFunc(p.Stages[:], in.program.Stages[:], slices.Equal) &&
		slices.EqualFunc(p.Buffers, in.program.Buffers, func(a, b program.Buffer) bool { return a.Memory == b.Memory })
	if !sameCode {
		if err := in.replace(ctx, p); err != nil {
			return err
		}
	}
	in.program = p
	return constants.WriteTo(ctx, in)
}

// replace moves the buffers that stay to their new numbers, and compiles what a step needs.
func (in *instance) replace(ctx context.Context, p *program.Program) error {
	slabs := cutIntoSlabs(p, in.MaxBufferBytes)
	buffers := make([]webgpu.Buffer, len(slabs.all))
	for i, from := range p.Inherit(in.program) {
		for n := 0; from >= 0 && n < len(slabs.of[i]); n++ {
			buffers[slabs.of[i][n].Buffer] = in.buffers[in.slabs.of[from][n].Buffer]
		}
	}
	if err := in.release(ctx, buffers); err != nil {
		return err
	}
	for i, slab := range slabs.all {
		if buffers[i] == 0 {
			var made child.Allocation
			if err := in.process.Call(ctx, in.Limit, "Allocate", 4*int64(slab.Words), &made); err != nil {
				return err
			}
			buffers[i], in.handles[made.Buffer] = made.Buffer, made.ID
		}
	}
	in.slabs, in.buffers = slabs, buffers
	return in.tune(ctx, p)
}

// release frees all bindings, and the buffers that do not stay. The pipelines that were in use are kept
// for one more program, which is likely to have some of the same.
func (in *instance) release(ctx context.Context, staying []webgpu.Buffer) error {
	var ids []int
	unused := in.compiled
	in.compiled = map[string]int{}
	for _, p := range in.pipelines {
		in.compiled[p.Text] = p.id
		delete(unused, p.Text)
		for _, b := range p.bindings {
			ids = append(ids, b.id)
		}
	}
	for buffer, id := range in.handles {
		if !slices.Contains(staying, buffer) {
			ids = append(ids, id)
			delete(in.handles, buffer)
		}
	}
	in.pipelines, in.rounds = map[*ir.Kernel]*pipeline{}, map[program.Stage]int{}
	return in.process.Call(ctx, in.Limit, "Release", slices.AppendSeq(ids, maps.Values(unused)), nil)
}

// bind gives the dispatch of a pipeline on the buffers as they now lie.
func (in *instance) bind(ctx context.Context, p *pipeline) (int, error) {
	for _, b := range p.bindings {
		if slices.EqualFunc(b.buffers, p.Buffers, func(bound webgpu.Buffer, use ir.Use) bool { return bound == in.buffers[use.Buffer] }) {
			return b.id, nil
		}
	}
	var b binding
	for _, use := range p.Buffers {
		b.buffers = append(b.buffers, in.buffers[use.Buffer])
	}
	if err := in.process.Call(ctx, in.Limit, "Bind", child.Binding{Pipeline: p.id, Buffers: b.buffers, Groups: p.Groups}, &b.id); err != nil {
		return 0, err
	}
	p.bindings = append(p.bindings, b)
	return b.id, nil
}

func (in *instance) Close() {
	// If this fails, the child has gone and its memory with it. The second frees the pipelines that the first keeps.
	for range 2 {
		_ = in.release(context.Background(), nil)
	}
}
