package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/twinsim/twinsim/internal/machine"
)

// tuneCollector suits the collector to a heap that is either small or a few large arrays, which cost nothing to scan.
// Left alone, it would run again and again during a short run, and let old copies of a large state double the heap.
func tuneCollector() {
	if os.Getenv("GOMEMLIMIT")+os.Getenv("GOGC") != "" {
		return
	}
	if machine.Memory() > 0 {
		debug.SetMemoryLimit(machine.Memory() / 10 * 8)
	}
	allowGarbage(struct{}{})
}

// allowGarbage runs after every collection.
func allowGarbage(struct{}) {
	const garbageBytes, smallestHeap, leastPercent = 32 << 20, 4 << 20, 10
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live, scanned := max(heap[0].Value.Uint64(), smallestHeap), heap[1].Value.Uint64()
	debug.SetGCPercent(int(max(100*max(garbageBytes, scanned)/live, leastPercent)))
	runtime.AddCleanup(new([16]byte), allowGarbage, struct{}{})
}
