// Package jit compiles IR to machine code in which each SIMD lane is one invocation, and runs it.
//
// The lanes that run together are a gang. The gangs of a workgroup each have a frame, and take turns
// on one thread: at a barrier, each passes control to the next.
package jit

import (
	"context"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/internal/ir"
)

// fuel is about how many instructions run between returns to Go: a millisecond's worth.
const fuel = 1 << 22

var native = func() *target {
	switch {
	case runtime.GOARCH == "arm64":
		return neonTarget
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI2:
		return avx512Target // VBMI2 tells of a processor that is recent enough not to slow down for it
	case runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2:
		return avx2Target
	}
	return nil
}()

// Unit names the vector unit that code is made for. It is empty on a processor that has none we know.
func Unit() string {
	if native == nil {
		return ""
	}
	return native.name
}

// Lanes is the width of a gang.
func Lanes() int { return native.lanes }

// Code is a compiled function.
type Code struct {
	text       []byte
	start      int
	context    []uint32
	frameBytes int
	memories   []ir.Use
	storage    []*ir.Memory
	// pointers says where each memory's address goes: in the frame for private memory, otherwise in the context.
	pointers map[*ir.Memory]int
}

// Compile makes code for a function whose inputs are Lane, Gang, Step, Seed and Arguments, each at most
// its limit. Atomics are indivisible between threads only on the memories for which shared holds.
func Compile(f *ir.Func, limits map[ir.InputKind]uint32, shared func(*ir.Memory) bool) (*Code, error) {
	limits[ir.Lane] = uint32(native.lanes - 1)
	f = legalise(ir.Optimize(f, ir.Tuning{InputMax: limits}), native.lanes)
	f = ir.Optimize(f, ir.Tuning{InputMax: limits, Again: true})
	s := selectInstructions(f, native, shared)
	s.allocate(native)
	bytes, start := s.assemble(native)
	text, err := mapExecutable(bytes)
	if err != nil {
		return nil, fmt.Errorf("making memory for compiled code: %w", err)
	}
	c := &Code{text: text, start: start, context: s.context, frameBytes: s.frameBytes, memories: f.Uses(), pointers: map[*ir.Memory]int{}}
	for mem, pointer := range s.pointers {
		c.pointers[mem] = s.registers[pointer].offset
	}
	for _, use := range c.memories {
		if use.Space == ir.Storage {
			c.storage = append(c.storage, use.Memory)
		}
	}
	return c, nil
}

// Close frees the code, which no thread may be running.
func (c *Code) Close() { unmapExecutable(c.text) }

// Thread is the state with which one goroutine runs a Code.
type Thread struct {
	code *Code
	// One allocation holds the context, the frames, and all memory but storage.
	context, frames []uint32
}

func addressOf(words []uint32) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(words))))
}

func slot(words []uint32, offset int) *uint64 { return (*uint64)(unsafe.Pointer(&words[offset/4])) }

// NewThread makes room for a workgroup of so many gangs.
func (c *Code) NewThread(gangs int) *Thread {
	padded := func(words int) int { return (words + 15) &^ 15 }
	frameWords := c.frameBytes / 4
	total := padded(len(c.context)) + padded(gangs*frameWords) + host.Margin
	for _, use := range c.memories {
		total += map[ir.Space]int{ir.Private: gangs, ir.Workgroup: 1, ir.Table: 1}[use.Space] * padded(use.Words)
	}
	arena := host.Allocate(total, 0)
	take := func(words int) (taken []uint32) {
		taken, arena = arena[:words], arena[padded(words):]
		return taken
	}
	t := &Thread{code: c, context: take(len(c.context)), frames: take(gangs * frameWords)}
	copy(t.context, c.context)
	// Masked stores rewrite words just outside their memory, which must not be ones that the code is changing.
	take(host.Margin)
	for gang := range gangs {
		frame := t.frames[gang*frameWords:]
		*slot(frame, nextFrameAt), *slot(frame, gangAt) = addressOf(t.frames[(gang+1)%gangs*frameWords:]), uint64(gang)
		for _, use := range c.memories {
			if use.Space == ir.Private {
				*slot(frame, c.pointers[use.Memory]) = addressOf(take(use.Words))
			} else if use.Space != ir.Storage && gang == 0 {
				words := take(use.Words)
				copy(words, use.Data)
				t.Bind(use.Memory, words)
			}
		}
	}
	return t
}

// Storage lists the memories that must be bound.
func (c *Code) Storage() []*ir.Memory { return c.storage }

// Bind supplies a memory, from host.Allocate. The caller keeps it alive.
func (t *Thread) Bind(mem *ir.Memory, words []uint32) {
	if offset, used := t.code.pointers[mem]; used {
		*slot(t.context, offset) = addressOf(words)
	}
}

// Set gives consecutive inputs their values.
func (t *Thread) Set(first ir.InputKind, words ...uint32) {
	for i, word := range words {
		*slot(t.context, inputsAt+8*(int(first)+i)) = uint64(word)
	}
}

// Run runs the function to its end or until ctx is done, and estimates how many instructions that took.
func (t *Thread) Run(ctx context.Context) (work int) {
	entry := unsafe.Pointer(&t.code.text[0])
	start := uint64(uintptr(entry)) + uint64(t.code.start)
	for frame := t.frames; len(frame) > 0; frame = frame[t.code.frameBytes/4:] {
		*slot(frame, gangResumeAt) = start
	}
	resume, left := slot(t.context, resumeAt), slot(t.context, fuelAt)
	*resume, *slot(t.context, frameAt) = start, addressOf(t.frames)
	for *resume != 0 && ctx.Err() == nil {
		*left = fuel
		enter(entry, &t.context[0])
		work += fuel - int(int64(*left))
	}
	return work
}
