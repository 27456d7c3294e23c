package host

import "golang.org/x/sys/unix"

// preferHugePages is only advice. It makes a large buffer quicker to fault in and to sweep.
func preferHugePages(memory []byte) {
	if len(memory) >= 4<<20 {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE)
	}
}
