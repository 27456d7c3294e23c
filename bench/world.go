package bench

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/twinsim/twinsim/sim"
)

// world times whole steps of a settled world, and then with all its organisms around a black hole.
func (s *session) world() {
	epoch := pick(s, 8, 480, 480)
	for _, n := range pick(s, []int{200}, []int{5e3, 5e4, 5e5}, []int{5e4, 5e5, 5e6}) {
		s.work(func() {
			run := s.open("world", sim.Options{Params: params{"population": float64(n)}})
			aStep := func(steps int) float64 {
				took := s.secondsFor(run, steps)
				alive := must(run.Observe(s.ctx))["alive"]
				require(alive >= 0.9*float32(n), "only %v of %d are alive", alive, n)
				return took / float64(steps)
			}
			// Each sample covers an epoch of the tribes, or on the CPU a part of one.
			steps := pick(s, epoch, min(epoch, 48e6/n/8*8/2), epoch)
			check(run.Step(s.ctx, steps))
			work := fmt.Sprintf("%s organisms (%.0f MB)", count(n), bytesOf(run)/1e6)
			s.record(work, milliseconds, s.alternate(func() float64 { return aStep(steps) })[0])
			check(run.Set(s.ctx, params{"black_hole": float64(run.Steps() + 1)}))
			check(run.Step(s.ctx, 8))
			s.record(count(n)+" around a black hole", milliseconds, s.alternate(func() float64 {
				s.crowd(run)
				check(run.Step(s.ctx, 8)) // a write this large is followed by a snapshot
				return aStep(8)
			})[0])
		})
	}
}

// crowd puts every body in a ring just beyond the black hole's horizon, which the pull alone could not do in a large arena.
func (s *session) crowd(run *sim.Run) {
	const bodyBytes, focusAt = 32, 96
	focus, bodies, random := must(run.Read(s.ctx, "climate")).Bytes[focusAt:], must(run.Read(s.ctx, "bodies")), rand.New(rand.NewPCG(1, 2))
	for body := bodies.Bytes; len(body) > 0; body = body[bodyBytes:] {
		angle, radius := 2*math.Pi*random.Float64(), 30+20*random.Float64()
		for axis, offset := range []float64{radius * math.Cos(angle), 0, radius * math.Sin(angle)} {
			place := math.Float32frombits(binary.LittleEndian.Uint32(focus[4*axis:])) + float32(offset)
			binary.LittleEndian.PutUint32(body[4*axis:], math.Float32bits(place))
		}
	}
	check(run.Write(s.ctx, arrays{"bodies": bodies}))
}
