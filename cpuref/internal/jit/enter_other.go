//go:build !amd64 && !arm64

package jit

import "unsafe"

func enter(unsafe.Pointer, *uint32) { panic("BUG: no code is generated for this processor") }
