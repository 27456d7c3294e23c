package machine

import (
	"runtime"
	"sync"
)

// Copy is copy, on several cores if there is much: one alone cannot keep up with a GPU's bus.
func Copy[T byte | uint32](to, from []T) int {
	const leastEach, mostCores = 1 << 18, 6
	count := min(len(to), len(from))
	parts := min(count/leastEach, mostCores, runtime.GOMAXPROCS(0))
	if parts < 2 {
		return copy(to, from)
	}
	var group sync.WaitGroup
	for i := 1; i < parts; i++ {
		group.Go(func() { copy(to[count*i/parts:count*(i+1)/parts], from[count*i/parts:]) })
	}
	copy(to[:count/parts], from)
	group.Wait()
	return count
}
