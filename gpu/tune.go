package gpu

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/wgsl/program"
)

// tune gives a stencil the fastest of the tilings that look promising, or none if the plain pass beats them all.
// How many registers a driver will use cannot be foreseen, and decides as much as a third of the speed.
func (in *instance) tune(ctx context.Context, p *program.Program) error {
	s, plain := p.FusableStencil(), p.Stages[program.Step]
	var tilings []tiling
	if s != nil {
		tilings = in.candidates(s)
	}
	passes := make([]program.Pass, len(tilings))
	for i, t := range tilings {
		passes[i] = program.Pass{Kernel: t.kernel(), Stencil: s}
	}
	in.fused, in.tiling = nil, tiling{}
	if err := in.compile(ctx, slices.Concat(plain, p.Stages[program.Screen], passes)); err != nil || tilings == nil {
		return err
	}
	least, best := math.Inf(1), 0
	for i := 0; i <= len(tilings) && len(tilings) > 1; i++ {
		pass, steps := plain[0], 1
		if i < len(tilings) {
			pass, steps = passes[i], tilings[i].steps
		}
		seconds, err := in.rehearse(ctx, pass, steps)
		if err != nil {
			return err
		}
		if seconds < least {
			least, best = seconds, i
		}
	}
	if best < len(tilings) {
		in.fused, in.tiling = passes[best:best+1], tilings[best]
	}
	if s.StandsFor == nil {
		in.tuned = in.tiling
	}
	return nil
}

// candidates gives a stencil the shape that it, or the one that it stands for, has been tuned to, if there is one.
func (d Device) candidates(s *program.Stencil) []tiling {
	t, known := d.tuned, d.tuned.Stencil == cmp.Or(s.StandsFor, s)
	switch t.Stencil = s; {
	case known && t.kept(across) > 0 && t.kept(down) > 0 && t.mailboxBytes() <= d.MaxWorkgroupBytes:
		return []tiling{t}
	case !known && s.StandsFor != nil:
		return nil
	}
	return d.plan(s)
}

// rehearse times a step of a stencil's pass. It writes only the spares, so the state stays as it is.
func (in *instance) rehearse(ctx context.Context, pass program.Pass, steps int) (seconds float64, err error) {
	const longEnough, mostRounds = 2 * time.Millisecond, 256
	id, err := in.bind(ctx, in.pipelines[pass.Kernel])
	for rounds, warm := 1, false; err == nil; warm = true {
		submission := child.Submission{Dispatches: slices.Repeat([]int{id}, rounds), Rounds: []child.Round{{Dispatches: rounds, Steps: uint32(steps)}}}
		began := time.Now()
		err = in.process.Call(ctx, in.Limit, "Run", submission, new(child.Outcome))
		took := time.Since(began)
		if seconds = took.Seconds() / float64(rounds*steps); warm && (took > longEnough || rounds == mostRounds) {
			break
		}
		if warm {
			rounds = min(4*rounds, mostRounds)
		}
	}
	return seconds, err
}
