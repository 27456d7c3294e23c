package jit

import "encoding/binary"

// target describes a processor.
type target struct {
	name  string
	lanes int
	// flushesEarly is set where a product is flushed to zero before it is rounded.
	flushesEarly bool
	// The physical registers: two that are reserved, and those that values may have.
	context, frame   int
	scalars, vectors []int
	// peephole, if set, rewrites a listing for the processor.
	peephole   func(*listing)
	newEncoder func(*assembly) encoder
}

// encoder writes one processor's machine code.
type encoder interface {
	encode(in *instruction)
	// transfer loads or saves a physical register, at an offset from another.
	transfer(save, vector bool, physical, base, offset int)
	// resume jumps to the address in the context; suspend puts there the one that opRepeat left, and returns to Go.
	resume()
	suspend()
	// patch completes the jump at an offset.
	patch(at, to int)
}

// assembly is machine code being written.
type assembly struct {
	*listing
	bytes   []byte
	offsets []int
	jumps   []jumpSite
	// pause is where code goes when its fuel is spent.
	pause label
}

type jumpSite struct {
	at int
	to label
}

func (a *assembly) put(bytes ...byte) { a.bytes = append(a.bytes, bytes...) }

func (a *assembly) put32(word uint32) { a.bytes = binary.LittleEndian.AppendUint32(a.bytes, word) }

// refer notes that the next four bytes are to be patched for a label.
func (a *assembly) refer(to label) { a.jumps = append(a.jumps, jumpSite{len(a.bytes), to}) }

// assemble returns code that is entered at offset 0, and the offset at which the function's body starts.
func (l *listing) assemble(t *target) (code []byte, start int) {
	a := &assembly{listing: l, pause: l.newLabel()}
	a.offsets = make([]int, l.labels+1)
	e := t.newEncoder(a)
	transferAll := func(save bool) {
		e.transfer(save, false, t.frame, t.context, frameAt)
		for i, physical := range t.scalars {
			e.transfer(save, false, physical, t.context, savedScalarsAt+8*i)
		}
		for i, physical := range t.vectors {
			e.transfer(save, true, physical, t.context, savedVectorsAt+4*t.lanes*i)
		}
	}
	transferAll(false)
	e.resume()
	a.offsets[a.pause] = len(a.bytes)
	transferAll(true)
	e.suspend()

	start = len(a.bytes)
	for _, r := range l.registers {
		if r.preset && r.physical != unassigned {
			e.transfer(false, r.vector, r.physical, l.registers[r.base].physical, r.offset)
		}
	}
	for i := range l.instructions {
		if in := &l.instructions[i]; in.op == opLabel {
			a.offsets[in.label] = len(a.bytes)
		} else {
			e.encode(in)
		}
	}
	for _, jump := range a.jumps {
		e.patch(jump.at, a.offsets[jump.to])
	}
	return a.bytes, start
}
