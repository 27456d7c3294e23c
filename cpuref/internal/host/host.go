// Package host keeps a program's buffers in this process's memory.
package host

import (
	"context"
	"unsafe"

	"github.com/twinsim/twinsim/wgsl/program"
)

// Margin is how many words may be read, and ignored, on either side of what Allocate gives.
const Margin = 1 << 10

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

// Buffers is all of a program.Instance but Run.
type Buffers struct{ words [][]uint32 }

// New allocates a program's buffers.
func New(p *program.Program) *Buffers {
	b := &Buffers{words: make([][]uint32, len(p.Buffers))}
	for i, buffer := range p.Buffers {
		b.words[i] = Allocate(buffer.Words, i)
	}
	return b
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

// Write changes part of a buffer.
func (b *Buffers) Write(_ context.Context, buffer, offset int, words []uint32) error {
	copy(b.words[buffer][offset:], words)
	return nil
}

// Clear fills every buffer with zeros.
func (b *Buffers) Clear(context.Context) error {
	for _, words := range b.words {
		clear(words)
	}
	return nil
}

// Stride is 1.
func (b *Buffers) Stride() int { return 1 }

// Close lets the memory go.
func (b *Buffers) Close() { b.words = nil }
