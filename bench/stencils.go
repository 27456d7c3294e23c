package bench

import (
	"fmt"
	"math"
	"slices"

	"github.com/twinsim/twinsim/sim"
)

// checkedSteps covers a fused dispatch and some steps that are left over.
const checkedSteps = 31

func (s *session) raceStencil(work, model string, size, axes int, options sim.Options, ranges map[string][2]float32, peers ...peer) {
	r := race{
		work: fmt.Sprintf("%s %d%s", work, size, []string{2: "²", 3: "³"}[axes]), model: model, options: options, steps: checkedSteps,
		unit: rate("Gcell/s", math.Pow(float64(size), float64(axes))/1e9), peers: peers,
	}
	r.options.Load, r.tolerances = arrays{}, map[string]float64{}
	for field, bounds := range ranges {
		r.options.Load[field], r.tolerances[field] = noise(bounds[0], bounds[1], slices.Repeat([]int{size}, axes)...), 1e-4
	}
	s.race(r)
}

func (s *session) compiledStencil(model string, size int, goal float64) peer {
	return s.plain(map[string]string{sim.CPU: "stencils.cpp", sim.GPU: "stencils.cu"}[s.Backend], goal, model, size)
}

func framework(name, function string, goal float64, sizes ...any) peer {
	return peer{name, "frameworks.py", append([]any{function}, sizes...), goal, 2}
}

func (s *session) grayScottPeers(size int) []peer {
	const cachedUpTo = 1024
	compiled := s.compiledStencil("grayscott", size, 1)
	switch {
	case s.Backend == sim.CPU && size <= cachedUpTo:
		return []peer{compiled}
	case s.Backend == sim.CPU:
		compiled.goal = 2
		return []peer{compiled, framework("Numba", "numba", 4, size), framework("Warp", "warp", 20, size)}
	case size <= cachedUpTo:
		compiled = peer{"CUDA graph", compiled.file, append(compiled.args, "graph"), 2, 200}
	default:
		compiled.goal = 3
	}
	peers := []peer{compiled, framework("torch.compile", "torch", compiled.goal, size), framework("JAX", "jax", compiled.goal, size)}
	if size == 8192 {
		peers = append(peers, peer{"our schedule in CUDA, exact", "blocked.cu", []any{"exact", size}, 0, 40}, peer{"our schedule in CUDA, fused", "blocked.cu", []any{"fused", size}, 0, 40})
	}
	return peers
}

func (s *session) grayScott() {
	for _, size := range pick(s, []int{128}, []int{128, 256, 512, 1024, 4096, 8192}, []int{256, 1024, 4096, 8192, 16384}) {
		options := sim.Options{Params: params{"du": 0.16, "dv": 0.08, "feed": 0.035, "kill": 0.06}}
		s.raceStencil("Gray–Scott", "grayscott", size, 2, options, map[string][2]float32{"u": {0.5, 1}, "v": {0, 0.25}}, s.grayScottPeers(size)...)
	}
}

func (s *session) usersStencils() {
	size, goal := pick(s, 128, 8192, 8192), pick(s, 0, 2, 2.5)
	s.raceStencil("Wave", "wave", size, 2, sim.Options{}, map[string][2]float32{"height": {-1, 1}, "velocity": {-0.1, 0.1}}, s.compiledStencil("wave", size, goal))
	s.raceStencil("Nine-point", "ninepoint", size, 2, sim.Options{}, map[string][2]float32{"dye": {0, 1}}, s.compiledStencil("ninepoint", size, goal))
	size = pick(s, 32, 512, 512)
	s.raceStencil("Heat", "heat3", size, 3, sim.Options{}, map[string][2]float32{"heat": {0, 1}}, s.compiledStencil("heat3", size, 1.3))
}
