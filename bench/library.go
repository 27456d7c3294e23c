package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/model"
)

const fillPairs = `{ entry = "fill", over = ["n"] }`

func openPairs(backend string, n int, step string) *sim.Run {
	toml := `params.n = {}
buffers = { keys.shape = ["n"], values.shape = ["n"] }
setup = [` + fillPairs + `]
step = [` + step + `]`
	folder := fstest.MapFS{"pairs.toml": {Data: []byte(toml)}, "pairs.wgsl": {Data: must(files.ReadFile("models/pairs.wgsl"))}}
	return must(sim.Open(ctx, must(model.Load(folder, "pairs.toml")), sim.Options{Backend: backend, Params: map[string]float64{"n": float64(n)}}))
}

// scanAndSort times the library's passes, on a GPU beside CUB. A sort needs fresh keys each time, and making them is not counted.
func scanAndSort(backend string, elements int) func() {
	return func() {
		var cub func(args ...string) string
		if backend == sim.GPU {
			folder := must(os.MkdirTemp("", "bench"))
			defer os.RemoveAll(folder)
			cub = peer(folder, "cub.cu", "nvcc", "-O3", "-arch=native")
		}
		for _, n := range []int{50_021, 1 << 20, 1 << 24, 1<<24 + 1} {
			for _, work := range []struct{ name, pass, before, result string }{
				{"scan", `{ scan = "keys" }`, "", "keys"}, {"sort", `, { sort = "keys", values = "values" }`, fillPairs, "values"},
			} {
				run, unpaid := openPairs(backend, n, work.before+work.pass), openPairs(backend, n, work.before)
				check(run.Step(ctx, 1))
				checksum, steps := uint32(0), min(max(elements/n, 1), 4000)
				for _, word := range data.View[uint32](must(run.Read(ctx, work.result))) {
					checksum = 31*checksum + word
				}
				rates := alternate(func() float64 {
					return 1e-9 * float64(n*steps) / (seconds(func() { check(run.Step(ctx, steps)) }) - seconds(func() { check(unpaid.Step(ctx, steps)) }))
				}, func() float64 {
					if cub == nil {
						return 0
					}
					output := cub(work.name, strconv.Itoa(n))
					if !strings.HasSuffix(output, fmt.Sprintln(" checksum", checksum)) {
						log.Fatalf("our %s differs from CUB's", work.name)
					}
					return rateIn(output)
				})
				if fmt.Printf("%s %8d: %.3g G/s", work.name, n, rates[0]); cub != nil {
					fmt.Printf("  CUB %.3g  ratio %.2f", rates[1], rates[0]/rates[1])
				}
				fmt.Println()
				run.Close()
				unpaid.Close()
			}
		}
	}
}
