package bench

import (
	"bytes"
	"math"
	"os"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

// agreement says how close a peer's answer must be, since the peers round differently.
type agreement struct {
	// tolerances are by buffer. For 0 the bits must be the same.
	tolerances map[string]float64
	// strays is the share of numbers that may be further off, where rounding decides which neighbours count.
	strays float64
}

// agree compares what a peer has saved, which may be only the start of each buffer.
func (s *session) agree(answers arrays, name string, a agreement) {
	for buffer, tolerance := range a.tolerances {
		ours, theirs := answers[buffer], data.Array{Bytes: must(os.ReadFile(s.path(buffer + ".out")))}
		check(os.Remove(s.path(buffer + ".out")))
		same := bytes.Equal(ours.Bytes, theirs.Bytes)
		if size := len(theirs.Bytes); tolerance > 0 && size > 0 && size <= len(ours.Bytes) {
			strays, expected := 0, data.View[float32](ours)
			for i, x := range data.View[float32](theirs) {
				if !(math.Abs(float64(x-expected[i])) <= tolerance) {
					strays++
				}
			}
			same = float64(strays) <= a.strays*float64(size/4)
		}
		require(same, "%s gives another %s than twinsim", name, buffer)
	}
}

// race is one piece of work, for twinsim and its peers.
type race struct {
	work, model string
	options     sim.Options
	// steps is how many come before the answers are compared.
	steps int
	agreement
	unit  unit
	peers []peer
	// ours, if set, replaces plain stepping. If restarts is set, each sample is so many steps from the start.
	ours     func(*sim.Run) contender
	restarts int
}

func (s *session) race(r race) {
	s.work(func() {
		s.share(r.options.Load)
		run := s.openChecked(r.model, r.options, r.steps)
		contenders, entered := []contender{s.stepping(run)}, []peer{}
		if r.ours != nil {
			contenders[0] = r.ours(run)
		}
		answers := arrays{}
		for buffer := range r.tolerances {
			answers[buffer] = must(run.Read(s.ctx, buffer))
		}
		for i, c := range s.start(r.steps, r.peers...) {
			p := r.peers[i]
			if c == nil {
				continue
			}
			c.secondsFor(0)
			s.agree(answers, p.name, r.agreement)
			sample := s.perStep(max(p.stride, 1), c.secondsFor)
			if r.restarts > 0 {
				sample = func() float64 { return c.secondsFor(r.restarts) / float64(r.restarts) }
			}
			contenders, entered = append(contenders, sample), append(entered, p)
		}
		if r.restarts > 0 {
			contenders[0] = func() float64 {
				check(run.Reset(s.ctx))
				return s.secondsFor(run, r.restarts) / float64(r.restarts)
			}
		}
		figures := s.alternate(contenders...)
		if len(entered) == 0 {
			s.record(r.work, r.unit, figures[0])
		}
		for i, p := range entered {
			s.compare(r.work, r.unit, figures[0], p.name, figures[1+i], p.goal)
		}
	})
}
