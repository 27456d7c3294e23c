package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/twinsim/twinsim/kernels"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

type (
	params = map[string]float64
	arrays = map[string]data.Array
)

// locate gives what names a built-in model, an example or one of the benchmark's own.
func (s *session) locate(model string) string {
	if slices.Contains(kernels.Names(), model) {
		return model
	}
	if _, err := files.Open("models/" + model + ".toml"); err == nil {
		return s.path("models", model+".toml")
	}
	return s.path("examples", model)
}

// open starts a run, by default on the backend that is being timed. It lasts until the piece of work ends.
func (s *session) open(model string, options sim.Options) *sim.Run {
	options.Backend = cmp.Or(options.Backend, s.Backend)
	run := must(sim.Open(s.ctx, must(sim.Load(s.locate(model))), options))
	s.cleanups = append(s.cleanups, run.Close)
	return run
}

// openChecked also takes some steps, which on a GPU must give the CPU's bits.
func (s *session) openChecked(model string, options sim.Options, steps int) *sim.Run {
	run := s.open(model, options)
	if check(run.Step(s.ctx, steps)); s.Backend == sim.GPU {
		s.work(func() {
			options.Backend = sim.CPU
			twin := s.open(model, options)
			check(twin.Step(s.ctx, steps))
			require(must(twin.Digest(s.ctx)) == must(run.Digest(s.ctx)), "%s has other bits on the GPU than on the CPU", model)
		})
	}
	return run
}

func (s *session) secondsFor(run *sim.Run, steps int) float64 {
	return seconds(func() { check(run.Step(s.ctx, steps)) })
}

func (s *session) stepping(run *sim.Run) contender {
	return s.perStep(run.Stretch(1), func(steps int) float64 { return s.secondsFor(run, steps) })
}

// noise is an array of uniform random numbers. They depend on its range and its size alone.
func noise(low, high float32, shape ...int) data.Array {
	const chunk = 1 << 22
	count := 1
	for _, n := range shape {
		count *= n
	}
	values := make([]float32, count)
	var group sync.WaitGroup
	for first := 0; first < count; first += chunk {
		group.Go(func() {
			random := rand.NewPCG(uint64(count+first), uint64(int64(1000*low+7777*high)))
			for i := first; i < min(first+chunk, count); i++ {
				values[i] = low + (high-low)*float32(random.Uint64()>>40)/(1<<24)
			}
		})
	}
	group.Wait()
	return data.Of(values, shape...)
}

// count shortens a round number of things.
func count(n int) string {
	if n >= 1e6 && n%1e6 == 0 {
		return fmt.Sprint(n/1e6, "M")
	}
	return fmt.Sprint(n)
}
