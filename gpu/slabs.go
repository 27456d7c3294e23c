package gpu

import (
	"math/bits"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// slabs cuts the buffers that are too large for one binding. A slab is a memory whose Buffer numbers it
// among all slabs. The first slab of each buffer keeps the buffer's own number.
type slabs struct {
	all   []*ir.Memory
	of    [][]*ir.Memory
	shift int
}

func cutIntoSlabs(p *program.Program, maxBytes int64) slabs {
	s := slabs{of: make([][]*ir.Memory, len(p.Buffers)), shift: min(bits.Len64(uint64(maxBytes/4))-1, 31)}
	for i, b := range p.Buffers {
		s.all, s.of[i] = append(s.all, b.Memory), []*ir.Memory{b.Memory}
	}
	for i, b := range p.Buffers {
		if 4*int64(b.Words) <= maxBytes {
			continue
		}
		s.of[i] = nil
		for start := 0; start < b.Words; start += 1 << s.shift {
			slab := &ir.Memory{Name: b.Name, Words: min(b.Words-start, 1<<s.shift), Stride: 1, Buffer: i}
			if start > 0 {
				slab.Buffer, s.all = len(s.all), append(s.all, nil)
			}
			s.all[slab.Buffer], s.of[i] = slab, append(s.of[i], slab)
		}
	}
	return s
}

// find gives the slab that holds a word of a buffer, and the word's place in it.
func (s slabs) find(buffer, word int) (*ir.Memory, int) {
	if len(s.of[buffer]) == 1 {
		return s.of[buffer][0], word
	}
	return s.of[buffer][word>>s.shift], word & (1<<s.shift - 1)
}

// exchange swaps a stencil's fields with their spares, in a list that is ordered as the slabs are.
func exchange[T any](s slabs, stencil *program.Stencil, list []T) {
	for i, field := range stencil.Fields {
		for n, slab := range s.of[field.Buffer] {
			spare := s.of[stencil.Spares[i].Buffer][n]
			list[slab.Buffer], list[spare.Buffer] = list[spare.Buffer], list[slab.Buffer]
		}
	}
}
