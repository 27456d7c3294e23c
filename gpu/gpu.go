// Package gpu runs programs through WebGPU, in a child process that may crash or hang without harm to its parent.
package gpu

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// slowLimit is the time allowed for compiling, and for anything on a software adapter.
const slowLimit = 10 * time.Minute

// Adapter describes a GPU.
type Adapter struct{ webgpu.Adapter }

// Software reports whether the adapter is a driver that runs on the CPU.
func (a Adapter) Software() bool { return a.Kind == webgpu.Software }

func (a Adapter) String() string {
	if a.Software() {
		return a.Name + ", a software adapter"
	}
	return a.Name
}

// Connection is a child process with its chosen adapter, which need not be open yet.
type Connection struct {
	Adapter
	// Limit is how long one submission may take before it counts as a hang.
	Limit time.Duration

	process             *child.Process
	index               int
	opened              bool
	capsLoops, shuffles bool
	// tuned is the tiling that was last chosen.
	tuned tiling
}

func start(ctx context.Context, library string) (*child.Process, []Adapter, error) {
	process, err := child.Start()
	if err != nil {
		return nil, nil, fmt.Errorf("starting the GPU process: %w", err)
	}
	defer context.AfterFunc(ctx, process.Close)()
	var found []webgpu.Adapter
	if err := process.Call(ctx, time.Minute, "Load", library, &found); err != nil {
		process.Close()
		return nil, nil, err
	}
	adapters := make([]Adapter, len(found))
	for i, a := range found {
		adapters[i] = Adapter{a}
	}
	return process, adapters, nil
}

// Connect finds the adapter with the given number or part of a name, or the best one for "".
func Connect(ctx context.Context, wanted string) (*Connection, error) {
	library, err := FindLibrary()
	if err != nil {
		return nil, err
	}
	process, adapters, err := start(ctx, library)
	if err != nil {
		return nil, err
	}
	c := &Connection{process: process, Limit: 30 * time.Second}
	withheld, err := findWithheld(adapters, os.LookupEnv, c.seenByCUDA(ctx))
	if err == nil {
		c.index, err = choose(adapters, withheld, wanted)
	}
	if err != nil {
		process.Close()
		return nil, err
	}
	if c.Adapter = adapters[c.index]; c.Software() {
		c.Limit = slowLimit
	}
	return c, nil
}

func (c *Connection) seenByCUDA(ctx context.Context) func() ([]bool, error) {
	return func() (seen []bool, err error) {
		err = c.process.Call(ctx, time.Minute, "SeenByCUDA", true, &seen)
		return seen, err
	}
}

// ProcessID is the number of the child process.
func (c *Connection) ProcessID() int { return c.process.ID() }

// Close ends the child at once, and with it every instance.
func (c *Connection) Close() { c.process.Close() }

// Ladder lists the lowerings to try on this adapter, the fastest first.
func (c *Connection) Ladder() []exact.Lowering {
	// The first rests on the accuracy of one vendor's instructions, which no short check could establish for another.
	if c.Vendor == webgpu.NVIDIA && !c.Software() {
		return exact.Ladder
	}
	return exact.Ladder[1:]
}

// Device runs programs under one lowering.
type Device struct {
	*Connection
	Lowering exact.Lowering
}

// Open opens the adapter, and finds out whether its loops and subgroups can be trusted. The first Load does so too.
func (c *Connection) Open(ctx context.Context) (err error) {
	if c.opened {
		return nil
	}
	if err := c.process.Call(ctx, time.Minute, "Open", c.index, nil); err != nil {
		return err
	}
	c.opened, c.capsLoops = true, true
	capsLoops, err := c.faults(ctx, func(b *ir.Builder, x *ir.Inst) *ir.Inst {
		hash := b.Declare(x)
		b.For(ir.Word(0), b.With(ir.Add, x, 1<<16+9), 1, func(i *ir.Inst) { b.Set(hash, b.Op(ir.Xor, b.With(ir.Mul, b.Get(hash), 3), i)) })
		return b.Get(hash)
	})
	if c.capsLoops = capsLoops; err != nil || !c.Subgroups {
		return err
	}
	wrongWidth, err := c.faults(ctx, func(b *ir.Builder, x *ir.Inst) *ir.Inst {
		return b.Emit(&ir.Inst{Op: ir.Shuffle, Imm: 1, Args: [4]*ir.Inst{x}})
	})
	c.shuffles = !wrongWidth
	return err
}

// faults runs a subgroup's worth of invocations, and reports whether their shader's own guard objects.
func (c *Connection) faults(ctx context.Context, compute func(b *ir.Builder, x *ir.Inst) *ir.Inst) (bool, error) {
	b, words := &ir.Builder{}, &ir.Memory{Name: "probe", Words: exact.SubgroupWidth, Stride: 1}
	lane := b.Input(ir.LocalIndex)
	b.Store(words, lane, 0, ir.Yes, compute(b, b.Load(words, lane, 0, ir.Yes)))
	p := &program.Program{Buffers: []program.Buffer{{Memory: words}}}
	p.Stages[program.Step] = []program.Pass{{Kernel: &ir.Kernel{Func: b.Finish(), Name: "probe", Size: [3]int{words.Words, 1, 1}, Groups: [3]int{1, 1, 1}}}}
	in, err := Device{Connection: c, Lowering: exact.Inexact}.Load(ctx, p)
	if err != nil {
		return false, err
	}
	defer in.Close()
	err = in.Run(ctx, program.Batch{Stage: program.Step, Count: 1})
	if slices.Contains([]error{ErrLoopCap, errSubgroupWidth}, err) {
		return true, nil
	}
	return false, err
}

// ErrLoopCap is the failure of a dispatch whose loops the driver cut short.
var ErrLoopCap = errors.New("this driver ends loops after 65,535 turns, and the shader needs more")

var errSubgroupWidth = errors.New("the driver changed the width of its subgroups")

// Lost reports whether an error is the crash or hang of the GPU process.
func Lost(err error) bool {
	_, lost := errors.AsType[child.LostError](err)
	return lost
}
