package jit

import "unsafe"

var native = neonTarget

// enter calls generated code with subnormals flushed.
func enter(code unsafe.Pointer, context *uint32)
