//go:build unix

package webgpu

import "github.com/ebitengine/purego"

func openLibrary(path string) (uintptr, error) { return purego.Dlopen(path, purego.RTLD_NOW) }

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }
