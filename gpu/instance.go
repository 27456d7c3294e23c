package gpu

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// submissionTime is about how long one submission should last, so that a hang or an interruption soon shows.
const submissionTime = 50 * time.Millisecond

type instance struct {
	Device
	owner   int
	program *program.Program
	slabs   slabs
	// buffers are by the slabs' numbers; a stencil pass exchanges some.
	buffers   []webgpu.Buffer
	pipelines map[*ir.Kernel]*pipeline
	// fused does fusedSteps steps at once.
	fused      program.Pass
	fusedSteps int
	// rounds is how many times each list of passes fits in a submission.
	rounds map[*ir.Kernel]int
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
	slabs := cutIntoSlabs(p, d.MaxBufferBytes)
	sizes := make([]int64, len(slabs.all))
	for i, slab := range slabs.all {
		sizes[i] = 4 * int64(slab.Words)
	}
	if err := d.open(ctx); err != nil {
		return nil, err
	}
	in := &instance{Device: d, owner: int(d.owners.Add(1)), program: p, slabs: slabs, pipelines: map[*ir.Kernel]*pipeline{}, rounds: map[*ir.Kernel]int{}}
	passes := slices.Concat(p.Stages[program.Step], p.Stages[program.Screen])
	if in.fused, in.fusedSteps = d.fuse(p.FusableStencil()); in.fusedSteps > 0 {
		passes = append(passes, in.fused)
	}
	err := d.process.Call(ctx, d.Limit, "Allocate", child.Allocation{Owner: in.owner, Bytes: sizes}, &in.buffers)
	if err == nil {
		err = in.compile(ctx, passes)
	}
	if err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// fuse gives a stencil's tuned pass and the steps that it takes, which are 0 if there is none.
func (d Device) fuse(s *program.Stencil) (program.Pass, int) {
	switch {
	case s == nil:
	case s.Axes == 3:
		return program.Pass{Kernel: columnKernel(s), Stencil: s}, 1
	default:
		if plan := planStream(s, d.Software(), d.shuffles); plan.steps > 1 {
			return program.Pass{Kernel: plan.kernel(), Stencil: s}, plan.steps
		}
	}
	return program.Pass{}, 0
}

func (in *instance) compile(ctx context.Context, passes []program.Pass) error {
	for _, pass := range passes {
		k := pass.Kernel
		if in.pipelines[k] != nil {
			continue
		}
		p := &pipeline{Shader: exact.Lower(in.slabs.rewrite(k), exact.Target{Lowering: in.Lowering, MaxGroups: in.MaxGroups, CapsLoops: in.capsLoops, StoredConstants: in.Software()})}
		for what, use := range map[string][2]int{
			"bindings": {len(p.Buffers), in.MaxBuffers - 2}, "invocations in a workgroup": {p.Invocations, in.MaxInvocations},
			"bytes of workgroup memory": {p.WorkgroupBytes, in.MaxWorkgroupBytes},
		} {
			if use[0] > use[1] {
				return fmt.Errorf("%s needs %d %s, but the limit of %s is %d", k.Name, use[0], what, in.Name, use[1])
			}
		}
		shader := child.Shader{Owner: in.owner, Text: p.Text, CanFault: p.CanFault, StoredConstants: in.Software()}
		for _, use := range p.Buffers {
			shader.Writable = append(shader.Writable, use.Written)
		}
		if err := in.process.Call(ctx, slowLimit, "Compile", shader, &p.id); err != nil {
			return fmt.Errorf("compiling %s: %w", k.Name, err)
		}
		in.pipelines[k] = p
	}
	return nil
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
	if err := in.process.Call(ctx, in.Limit, "Bind", child.Binding{Owner: in.owner, Pipeline: p.id, Buffers: b.buffers, Groups: p.Groups}, &b.id); err != nil {
		return 0, err
	}
	p.bindings = append(p.bindings, b)
	return b.id, nil
}

func (in *instance) Stride() int { return max(in.fusedSteps, 1) }

func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	if batch.Stage == program.Step && in.fusedSteps > 0 {
		whole := batch.Count - batch.Count%in.fusedSteps
		if err := in.repeat(ctx, []program.Pass{in.fused}, in.fusedSteps, program.Batch{Seed: batch.Seed, First: batch.First, Count: whole}); err != nil {
			return err
		}
		batch.First, batch.Count = batch.First+whole, batch.Count-whole
	}
	return in.repeat(ctx, in.program.Stages[batch.Stage], 1, batch)
}

// repeat runs passes that advance by stride steps, as many times to a submission as the last one suggests.
func (in *instance) repeat(ctx context.Context, passes []program.Pass, stride int, batch program.Batch) error {
	if err := in.compile(ctx, passes); err != nil || len(passes) == 0 {
		return err
	}
	for step, end := batch.First, batch.First+batch.Count; step < end; {
		rounds := min(max(in.rounds[passes[0].Kernel], 1), (end-step)/stride)
		submission := child.Submission{Seed: batch.Seed}
		for range rounds {
			if err := in.record(ctx, &submission, passes, step); err != nil {
				return err
			}
			step += stride
		}
		var fault uint32
		began := time.Now()
		if err := in.process.Call(ctx, in.Limit, "Run", submission, &fault); err != nil {
			return err
		}
		if fault != 0 {
			return map[uint32]error{exact.FaultLoopCap: ErrLoopCap, exact.FaultSubgroupWidth: errSubgroupWidth}[fault]
		}
		in.rounds[passes[0].Kernel] = min(int(time.Duration(rounds)*submissionTime/max(time.Since(began), 1)), child.MaxSteps)
	}
	return nil
}

func (in *instance) record(ctx context.Context, submission *child.Submission, passes []program.Pass, step int) error {
	for _, pass := range passes {
		p := in.pipelines[pass.Kernel]
		id, err := in.bind(ctx, p)
		if err != nil {
			return err
		}
		submission.Dispatches, submission.Steps = append(submission.Dispatches, id), append(submission.Steps, uint32(step))
		if submission.CanFault = submission.CanFault || p.CanFault; pass.Stencil != nil {
			exchange(in.slabs, pass.Stencil, in.buffers)
		}
	}
	return nil
}

// stretch gives as much of some words of a buffer as one call can carry.
func (in *instance) stretch(buffer, offset, words int) child.Stretch {
	slab, at := in.slabs.find(buffer, offset)
	return child.Stretch{Buffer: in.buffers[slab.Buffer], Offset: 4 * int64(at), Bytes: min(4*words, 4*(slab.Words-at), child.WindowBytes)}
}

func (in *instance) Read(ctx context.Context, buffer int, visit func(offset int, words []uint32) error) error {
	return in.process.WithWindow(func(window []byte, call child.Caller) (err error) {
		for offset, total := 0, in.program.Buffers[buffer].Words; offset < total && err == nil; {
			piece := in.stretch(buffer, offset, total-offset)
			if err = call(ctx, in.Limit, "Read", piece, nil); err == nil {
				err = visit(offset, program.AsWords(window[:piece.Bytes]))
			}
			offset += piece.Bytes / 4
		}
		return err
	})
}

func (in *instance) Write(ctx context.Context, buffer, offset int, words []uint32) error {
	return in.process.WithWindow(func(window []byte, call child.Caller) (err error) {
		for done := 0; done < len(words) && err == nil; {
			piece := in.stretch(buffer, offset+done, len(words)-done)
			done += copy(program.AsWords(window[:piece.Bytes]), words[done:])
			err = call(ctx, in.Limit, "Write", piece, nil)
		}
		return err
	})
}

func (in *instance) Clear(ctx context.Context) error {
	return in.process.Call(ctx, in.Limit, "Clear", in.buffers, nil)
}

func (in *instance) Close() {
	// If this fails, the child has gone and its memory with it.
	_ = in.process.Call(context.Background(), in.Limit, "Release", in.owner, nil)
}
