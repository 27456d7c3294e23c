package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/program"
)

// worldSteps times whole steps of a settled world, and then with all its organisms around a black hole.
func worldSteps(backend string, populations ...int) func() {
	return func() {
		for _, n := range populations {
			run := open("world", sim.Options{Backend: backend, Params: map[string]float64{"population": float64(n)}})
			// Each measurement of the settled world covers an epoch of its tribes, and the first warms up.
			check(run.Step(ctx, 480))
			settled := alternate(func() float64 { return millisecondsAStep(run, 480, n) })[0]
			check(run.Set(ctx, map[string]float64{"black_hole": float64(run.Steps() + 1)}))
			check(run.Step(ctx, 8))
			crowded := alternate(func() float64 {
				crowd(run)
				check(run.Step(ctx, 8)) // a write this large is followed by a snapshot
				return millisecondsAStep(run, 8, n)
			})[0]
			bytes := program.Bytes(run.Program().Buffers)
			fmt.Printf("%8d organisms: %.2f ms a step, %.2f in a black hole; %.1f MB of buffers\n", n, settled, crowded, float64(bytes)/1e6)
			run.Close()
		}
	}
}

func millisecondsAStep(run *sim.Run, steps, population int) float64 {
	took := seconds(func() { check(run.Step(ctx, steps)) })
	if alive := must(run.Observe(ctx))["alive"]; alive < 0.9*float32(population) {
		log.Fatalf("only %v of %d are alive", alive, population)
	}
	return 1e3 * took / float64(steps)
}

// crowd puts every body in a ring just beyond the black hole's horizon, which the pull alone could not do in a large arena.
func crowd(run *sim.Run) {
	const bodyBytes, focusAt = 32, 96
	focus, bodies, random := must(run.Read(ctx, "climate")).Bytes[focusAt:], must(run.Read(ctx, "bodies")), rand.New(rand.NewPCG(1, 2))
	for body := bodies.Bytes; len(body) > 0; body = body[bodyBytes:] {
		angle, radius := 2*math.Pi*random.Float64(), 30+20*random.Float64()
		for axis, offset := range []float64{radius * math.Cos(angle), 0, radius * math.Sin(angle)} {
			place := math.Float32frombits(binary.LittleEndian.Uint32(focus[4*axis:])) + float32(offset)
			binary.LittleEndian.PutUint32(body[4*axis:], math.Float32bits(place))
		}
	}
	check(run.Write(ctx, map[string]data.Array{"bodies": bodies}))
}
