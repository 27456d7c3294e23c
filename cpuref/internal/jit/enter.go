//go:build amd64 || arm64

package jit

import "unsafe"

// enter calls generated code with subnormals flushed.
func enter(code unsafe.Pointer, context *uint32)
