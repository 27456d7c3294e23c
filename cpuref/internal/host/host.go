// Package host keeps a program's buffers in this process's memory.
package host

import (
	"context"
	"time"
	"unsafe"

	"github.com/twinsim/twinsim/wgsl/program"
)

// Margin is how many words may be read on either side of what Allocate gives. They stay zero.
const Margin = 1 << 11

// Allocate gives zeros that start on a cache line. Arrays with different colours start in different cache sets.
func Allocate(words, colour int) []uint32 {
	const lineWords, pageWords, linesApart = 16, 1 << 10, 13
	all := make([]uint32, words+2*Margin+pageWords)
	preferHugePages(program.AsBytes(all))
	address := int(uintptr(unsafe.Pointer(&all[0])) / 4 % pageWords)
	start := Margin + (colour*linesApart*lineWords+pageWords-address)%pageWords
	return all[start : start+words : start+words]
}

// WithLead extends what Allocate gave backwards, into its margin.
func WithLead(words []uint32, lead int) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Add(unsafe.Pointer(&words[0]), -4*lead)), lead+len(words))
}

// Buffers is all of a program.Instance but Run and Become.
type Buffers struct {
	Program *program.Program
	words   [][]uint32
}

// New allocates a program's buffers.
func New(p *program.Program) *Buffers {
	b := &Buffers{Program: &program.Program{}}
	b.Adopt(p)
	return b
}

// Adopt is the buffers' part of Become.
func (b *Buffers) Adopt(p *program.Program) {
	words := make([][]uint32, len(p.Buffers))
	for i, from := range p.Inherit(b.Program) {
		if from >= 0 {
			words[i] = b.words[from]
		} else {
			words[i] = Allocate(p.Buffers[i].Words, i)
		}
	}
	for i, constant := range p.NewConstants(b.Program) {
		copy(words[i], constant)
	}
	b.Program, b.words = p, words
}

// Words is a buffer itself, until the next stencil pass.
func (b *Buffers) Words(buffer int) []uint32 { return b.words[buffer] }

// Exchange swaps a stencil's fields with their spares.
func (b *Buffers) Exchange(s *program.Stencil) {
	for i, field := range s.Fields {
		spare := s.Spares[i]
		b.words[field.Buffer], b.words[spare.Buffer] = b.words[spare.Buffer], b.words[field.Buffer]
	}
}

// Read shows a whole buffer.
func (b *Buffers) Read(_ context.Context, buffer int, visit func(offset int, words []uint32) error) error {
	return visit(0, b.words[buffer])
}

// Peek copies part of a buffer.
func (b *Buffers) Peek(_ context.Context, buffer, offset int, into []uint32) error {
	copy(into, b.words[buffer][offset:])
	return nil
}

// Write changes part of a buffer.
func (b *Buffers) Write(_ context.Context, buffer, offset int, words []uint32) error {
	copy(b.words[buffer][offset:], words)
	return nil
}

// Clear fills every buffer but the constant ones and the renderer's with zeros.
func (b *Buffers) Clear(context.Context) error {
	for i, words := range b.words {
		if b.Program.Constants[i] == nil && b.Program.Buffers[i].Role != program.Drawing {
			clear(words)
		}
	}
	return nil
}

// Time runs a pass of a batch for so many steps, and times it if the batch asks for that.
func Time(batch program.Batch, pass, steps int, run func()) {
	if batch.Seconds == nil {
		run()
		return
	}
	began := time.Now()
	run()
	batch.Seconds[pass] = time.Since(began).Seconds() / float64(steps)
}

// Stride is 1.
func (b *Buffers) Stride() int { return 1 }

// Close lets the memory go.
func (b *Buffers) Close() { b.words = nil }
