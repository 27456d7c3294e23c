package bench

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/program"
)

func (s *session) kernels() {
	for _, side := range pick(s, []int{10}, []int{100}, []int{100, 200}) {
		s.circles(side)
	}
	for _, n := range pick(s, []int{1000}, []int{8e6}, []int{8e6, 32e6}) {
		s.againstCopy("wilderness", sim.Options{Params: params{"n": float64(n)}}, n, 32+32)
		s.work(func() {
			scene := s.open("vitals", sim.Options{Backend: sim.CPU, Params: params{"n": float64(n / 2)}})
			check(scene.Step(s.ctx, 10))
			s.againstCopy("vitals", sim.Options{Load: arrays{"bodies": must(scene.Read(s.ctx, "bodies"))}}, n/2, 64+48)
		})
	}
	s.connectome(pick[int](s, 1000, 1e6, 1e6))
	s.shield(pick[int](s, 1000, 1e6, 1e6))
}

// circles times the 200 steps of the published benchmark, over which the points gather into clusters.
func (s *session) circles(side int) {
	n, half := side*side*side, float32(side)/2
	s.race(race{
		work: "`circles` " + count(n), model: "circles", options: sim.Options{Load: arrays{"points": noise(-half, half, n, 3)}},
		steps: 3, agreement: agreement{map[string]float64{"points": 1e-4}, 0.002}, restarts: pick(s, 3, 3, 200),
		unit: milliseconds, peers: []peer{s.plain("circles.cpp", pick(s, 0, 0, 1/1.5), "circles", side)},
	})
}

// againstCopy compares a step with a copy that reads and writes as many bytes in all.
func (s *session) againstCopy(model string, options sim.Options, n, bytesEach int) {
	s.race(race{
		work: fmt.Sprintf("`%s` %s", model, count(n)), model: model, options: options, steps: 2, unit: rate("GB/s", float64(n*bytesEach)/1e9),
		peers: []peer{{"a copy", "copy.cpp", []any{"copy", n * bytesEach / 2}, 0.85, 1}},
	})
}

func (s *session) connectome(n int) {
	extent := 16 * math.Sqrt(float64(n))
	nodes := noise(-0.5, 0.5, n, 4)
	for node := range slices.Chunk(data.View[float32](nodes), 4) {
		node[0], node[1], node[2], node[3] = float32(extent)*node[0], 24*node[1], float32(extent)*node[2], node[3]+0.5
	}
	s.race(race{
		work: "`connectome` " + count(n), model: "connectome", options: sim.Options{Load: arrays{"nodes": nodes}},
		// A wave's phase rises with its node's index, and a float keeps little of that.
		steps: 2, agreement: agreement{map[string]float64{"activation": 1e-4, "waves": 0.2}, 0.002},
		unit: milliseconds, peers: []peer{s.plain("connectome.cpp", 1, "connectome", n, 2*max(34, int(math.Ceil(extent/64))))},
	})
}

const shieldRows, shieldInputs = 8, 4

func shieldProblems(n int) arrays {
	return arrays{
		"a": noise(-1.7, 1.7, n, shieldRows, shieldInputs), "b": noise(0.1, 1, n, shieldRows), "nominal": noise(-1.5, 1.5, n, shieldInputs),
		"lo": noise(-1, -1, n, shieldInputs), "hi": noise(1, 1, n, shieldInputs),
	}
}

func (s *session) shield(n int) {
	s.race(race{
		work: "`shield` " + count(n), model: "shield", options: sim.Options{Load: shieldProblems(n)},
		steps: 1, agreement: agreement{map[string]float64{"u": 5e-3}, 0.002}, unit: rate("M problems/s", float64(n)/1e6),
		peers: []peer{framework("twice one core's OSQP", "osqp", pick(s, 0, 25, 2500.0), n, shieldRows, shieldInputs)},
		ours: func(run *sim.Run) contender {
			active := 0
			for status := range slices.Chunk(must(run.Read(s.ctx, "status")).Bytes, 4) {
				active += int(min(binary.LittleEndian.Uint32(status), 1))
			}
			require(2*active >= n, "only %d of %d problems are active", active, n)
			return s.stepping(run)
		},
	})
}

func bytesOf(run *sim.Run) float64 { return float64(program.Bytes(run.Program().Buffers)) }
