package program

import (
	"context"

	"github.com/twinsim/twinsim/internal/machine"
)

// Device runs programs.
type Device interface {
	// Load gives a program buffers of zeros, and compiles its Step stage. The others are compiled when first run.
	Load(ctx context.Context, p *Program) (Instance, error)
}

// Batch asks for a stage to be run Count times, as steps First, First+1, and so on.
type Batch struct {
	Stage        Stage
	Seed         uint32
	First, Count int
	// Screened has a GPU also run the Screen stage after each step that is a multiple of Round.
	Screened bool
	// Seconds, if it has an entry for each pass, is given the time that each takes in a step.
	Seconds []float64
}

// Round is a number of steps that every stride divides.
const Round = 840

// MostFused is the longest stride of a GPU.
const MostFused = 24

// Instance is a program with its buffers, resident on a device. One goroutine uses it at a time.
// After an error the buffers' contents are unknown.
type Instance interface {
	Run(ctx context.Context, batch Batch) error
	// Stride is how many steps it does at once. Batches of a multiple of that are the fastest.
	Stride() int
	// Read shows a buffer piece by piece, in order. The words are valid only during the call.
	Read(ctx context.Context, buffer int, visit func(offset int, words []uint32) error) error
	// Peek copies part of a buffer.
	Peek(ctx context.Context, buffer, offset int, into []uint32) error
	Write(ctx context.Context, buffer, offset int, words []uint32) error
	// Clear fills every buffer with zeros, but not the constant ones, and perhaps not the renderer's.
	Clear(ctx context.Context) error
	// Become replaces the program. Buffers that keep their name and size keep their contents,
	// and kernels that stay are not compiled again.
	Become(ctx context.Context, p *Program) error
	Close()
}

// Contents holds whole buffers by index.
type Contents map[int][]uint32

// Inherit gives, for each of a program's buffers, the one of an earlier program whose contents it takes, or -1.
func (p *Program) Inherit(earlier *Program) []int {
	from := make([]int, len(p.Buffers))
	for i, b := range p.Buffers {
		if from[i] = earlier.Find(b.Name); from[i] >= 0 && earlier.Buffers[from[i]].Words != b.Words {
			from[i] = -1
		}
	}
	return from
}

// NewConstants gives the constants that an instance of an earlier program does not hold yet.
func (p *Program) NewConstants(earlier *Program) Contents {
	fresh := Contents{}
	for i, words := range p.Constants {
		if held := earlier.Constants[earlier.Find(p.Buffers[i].Name)]; len(held) != len(words) || len(words) > 0 && &held[0] != &words[0] {
			fresh[i] = words
		}
	}
	return fresh
}

// ReadInto copies a buffer out of an instance, into memory of its size.
func ReadInto(ctx context.Context, from Instance, buffer int, all []uint32) error {
	return from.Read(ctx, buffer, func(offset int, words []uint32) error {
		machine.Copy(all[offset:], words)
		return nil
	})
}

// ReadAll copies a buffer out of an instance.
func ReadAll(ctx context.Context, from Instance, b Buffer) ([]uint32, error) {
	all := make([]uint32, b.Words)
	return all, ReadInto(ctx, from, b.Buffer, all)
}

// ReadState copies the state out of an instance.
func ReadState(ctx context.Context, from Instance, p *Program) (state Contents, err error) {
	state = Contents{}
	for _, b := range p.State() {
		if state[b.Buffer], err = ReadAll(ctx, from, b); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// WriteTo copies the contents into an instance.
func (c Contents) WriteTo(ctx context.Context, to Instance) error {
	for buffer, words := range c {
		if err := to.Write(ctx, buffer, 0, words); err != nil {
			return err
		}
	}
	return nil
}

// Start brings an instance whose buffers are zeros to step 0: the set-up, then the loaded buffers over it.
func Start(ctx context.Context, instance Instance, seed uint32, loaded Contents) error {
	if err := instance.Run(ctx, Batch{Stage: Setup, Seed: seed, Count: 1}); err != nil {
		return err
	}
	return loaded.WriteTo(ctx, instance)
}
