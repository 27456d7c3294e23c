package gpu

import (
	"context"
	"fmt"
	"maps"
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
	if err := d.open(ctx); err != nil {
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
	passes := slices.Concat(p.Stages[program.Step], p.Stages[program.Screen])
	if in.fused, in.fusedSteps = in.fuse(p.FusableStencil()); in.fusedSteps > 0 {
		passes = append(passes, in.fused)
	}
	return in.compile(ctx, passes)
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
	in.pipelines, in.rounds = map[*ir.Kernel]*pipeline{}, map[*ir.Kernel]int{}
	return in.process.Call(ctx, in.Limit, "Release", slices.AppendSeq(ids, maps.Values(unused)), nil)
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
		shader := child.Shader{Text: p.Text, CanFault: p.CanFault, StoredConstants: in.Software()}
		for _, use := range p.Buffers {
			shader.Writable = append(shader.Writable, use.Written)
		}
		if p.id = in.compiled[p.Text]; p.id == 0 {
			if err := in.process.Call(ctx, slowLimit, "Compile", shader, &p.id); err != nil {
				return fmt.Errorf("compiling %s: %w", k.Name, err)
			}
		}
		in.pipelines[k], in.compiled[p.Text] = p, p.id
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
	if err := in.process.Call(ctx, in.Limit, "Bind", child.Binding{Pipeline: p.id, Buffers: b.buffers, Groups: p.Groups}, &b.id); err != nil {
		return 0, err
	}
	p.bindings = append(p.bindings, b)
	return b.id, nil
}

func (in *instance) Stride() int { return max(in.fusedSteps, 1) }

func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	if batch.Stage == program.Step && in.fusedSteps > 0 {
		whole := batch.Count - batch.Count%in.fusedSteps
		if err := in.repeat(ctx, []program.Pass{in.fused}, in.fusedSteps, program.Batch{Seed: batch.Seed, First: batch.First, Count: whole, Seconds: batch.Seconds}); err != nil {
			return err
		}
		if batch.First, batch.Count = batch.First+whole, batch.Count-whole; whole > 0 {
			batch.Seconds = nil
		}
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
		var timed []int
		for i := range min(len(batch.Seconds), len(passes), child.MaxTimed) {
			if step == batch.First && in.Timestamps && passes[i].RunsAt(step) {
				timed, submission.Timed = append(timed, i), len(timed)+1
			}
		}
		for range rounds {
			if err := in.record(ctx, &submission, passes, step); err != nil {
				return err
			}
			step += stride
		}
		if submission.Dispatches == nil {
			continue
		}
		var outcome child.Outcome
		began := time.Now()
		if err := in.process.Call(ctx, in.Limit, "Run", submission, &outcome); err != nil {
			return err
		}
		if outcome.Fault != 0 {
			return map[uint32]error{exact.FaultLoopCap: ErrLoopCap, exact.FaultSubgroupWidth: errSubgroupWidth}[outcome.Fault]
		}
		for i, seconds := range outcome.Seconds {
			batch.Seconds[timed[i]] = seconds / float64(stride)
		}
		in.rounds[passes[0].Kernel] = min(int(time.Duration(rounds)*submissionTime/max(time.Since(began), 1)), child.MaxSteps)
	}
	return nil
}

func (in *instance) record(ctx context.Context, submission *child.Submission, passes []program.Pass, step int) error {
	for _, pass := range passes {
		if !pass.RunsAt(step) {
			continue
		}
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

func (in *instance) Close() {
	// If this fails, the child has gone and its memory with it. The second frees the pipelines that the first keeps.
	for range 2 {
		_ = in.release(context.Background(), nil)
	}
}
