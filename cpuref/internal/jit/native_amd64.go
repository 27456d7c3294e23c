package jit

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var native = map[bool]*target{true: avx2Target}[cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2]

// enter calls generated code with subnormals flushed.
func enter(code unsafe.Pointer, context *uint32)
