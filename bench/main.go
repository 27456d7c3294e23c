// Command bench times twinsim beside its peers, in one run. Name the parts to run: grayscott, twins, shaders,
// compile, step, frames, world, sort, and with a GPU gpu-frames, gpu-world, gpu-sort and cuda (which needs nvcc). docs/performance.md has the results.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/twinsim/twinsim/sim"
)

//go:embed peers/*.c peers/*.cu shaders models
var files embed.FS

var (
	ctx   = context.Background()
	parts = map[string]func(){
		"grayscott": grayScottAgainstC, "twins": againstTwins, "shaders": againstLavapipe, "compile": compileTimes, "step": stepOverhead, "cuda": grayScottAgainstCUDA,
		"frames": framesThroughHUD, "gpu-frames": framesOnGPU,
		"world": worldSteps(sim.CPU, 5e3, 5e4, 5e5), "gpu-world": worldSteps(sim.GPU, 5e4, 5e5, 5e6),
		"sort": scanAndSort(sim.CPU, 1<<24), "gpu-sort": scanAndSort(sim.GPU, 1<<32),
	}
)

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"grayscott", "twins", "shaders", "compile", "step", "frames", "world"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("unknown part %q; choose from %v", name, slices.Sorted(maps.Keys(parts)))
		}
		fmt.Printf("\n## %s\n", name)
		parts[name]()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// alternate warms each contender up, then takes turns between them, and gives the median of each one's measurements.
func alternate(contenders ...func() float64) []float64 {
	const rounds = 5
	samples, medians := make([][]float64, len(contenders)), make([]float64, len(contenders))
	for round := range rounds + 1 {
		for i, measure := range contenders {
			if sample := measure(); round > 0 {
				samples[i] = append(samples[i], sample)
			}
		}
	}
	for i := range samples {
		medians[i] = slices.Sorted(slices.Values(samples[i]))[rounds/2]
	}
	return medians
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}
