//go:build unix

package jit

import "golang.org/x/sys/unix"

// mapExecutable copies code into memory that is first writable, and then executable instead.
func mapExecutable(code []byte) ([]byte, error) {
	text, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(text, code)
	if err := unix.Mprotect(text, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmapExecutable(text)
		return nil, err
	}
	return text, nil
}

func unmapExecutable(text []byte) { _ = unix.Munmap(text) }
