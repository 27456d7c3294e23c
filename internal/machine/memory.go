// Package machine tells what this process may use of its machine.
package machine

import (
	"fmt"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Memory is the machine's memory in bytes, or the cgroup's limit if that is less.
var Memory = sync.OnceValue(func() int64 {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	return int64(total)
})

// CheckMemory refuses a need that leaves too little for everything else.
func CheckMemory(what string, bytes int64) error {
	if limit := Memory(); limit > 0 && bytes > limit/10*9 {
		return fmt.Errorf("%s needs %s of memory, but this process may use only %s", what, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(limit/10*9)))
	}
	return nil
}
