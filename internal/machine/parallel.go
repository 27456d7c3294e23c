package machine

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each does something for each of so many items, on all cores, and gives the first error.
func Each(items int, do func(item int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for item := range items {
		group.Go(func() error { return do(item) })
	}
	return group.Wait()
}
