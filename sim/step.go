package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/twinsim/twinsim/wgsl/program"
)

const (
	// MaxSteps is the last step that a shader's clock can count.
	MaxSteps = math.MaxUint32
	// screenEvery is the steps between searches for NaN and infinity.
	screenEvery = program.Round
)

// patience is a context that is done only some time after another is. Devices poll it.
type patience struct {
	context.Context
	grace time.Duration
	// since is when the other was first seen to be done.
	since atomic.Pointer[time.Time]
}

func (p *patience) Done() <-chan struct{} { return nil }

func (p *patience) Err() error {
	err := p.Context.Err()
	if err != nil {
		if p.since.CompareAndSwap(nil, new(time.Now())); time.Since(*p.since.Load()) < p.grace {
			return nil
		}
	}
	return err
}

// Step takes so many steps. If ctx is done first, the run stops between two steps and can go on later;
// only a batch that outlasts Options.Grace is abandoned, and the state with it.
func (r *Run) Step(ctx context.Context, steps int) error {
	if steps < 0 || int64(steps) > MaxSteps-int64(r.step) {
		return BadInput(fmt.Errorf("a run takes from 0 to %d steps", int64(MaxSteps)))
	}
	defer r.addStepTime(time.Now())
	for target := r.step + steps; r.step < target; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.reconsider(ctx); err != nil {
			return err
		}
		err := r.change(ctx, func(ctx context.Context) error {
			if err := r.batch(ctx, target); err != nil {
				return err
			}
			return r.keepAnchorFresh(ctx)
		})
		if err = r.concede(ctx, err); err != nil {
			return err
		}
	}
	return r.broken
}

// change does something that alters the state, and so must not be left half done.
func (r *Run) change(ctx context.Context, alter func(context.Context) error) error {
	r.patience.Context, r.patience.grace = ctx, r.options.Grace
	r.patience.since.Store(nil)
	err := r.survive(&r.patience, alter)
	if err != nil && r.broken == nil {
		if r.broken = err; errors.Is(err, ctx.Err()) {
			r.broken = fmt.Errorf("the run was stopped in the middle of a step, after step %d: %w", r.step, err)
		}
		return r.broken
	}
	return err
}

// screensItself is set while a GPU is spared the round trips of screening, which can cost more than the steps between them.
func (r *Run) screensItself() bool { return r.anchor != nil && !r.seeksFault }

// nextStop is the next step at which the host has something to do.
func (r *Run) nextStop() int {
	stop := (r.step/screenEvery + 1) * screenEvery
	if r.screensItself() {
		stop = math.MaxInt
	}
	if len(r.pending) > 0 {
		stop = min(stop, r.pending[0].Step)
	}
	for i, h := range r.program.Hosts {
		if stop = min(stop, (r.step/h.Every+1)*h.Every); len(r.summaries[i]) > 0 {
			stop = min(stop, r.summaries[i][0].Step+h.Delay)
		}
	}
	return stop
}

// Stretch rounds a number of steps to one that suits the backend, which may do several at once.
func (r *Run) Stretch(steps int) int {
	if r.broken != nil {
		return steps
	}
	return max(steps/r.backend.Stride(), 1) * r.backend.Stride()
}

// batch takes as many steps towards a target as last a moment.
func (r *Run) batch(ctx context.Context, target int) error {
	if r.step >= target {
		return nil
	}
	duration, count := 50*time.Millisecond, r.Stretch(r.pace)
	if r.found != nil { // the probe's finding should not wait long
		const fewestFused = 4
		duration, count = duration/5, min(count, max(r.pace, fewestFused))
	}
	count = min(count, min(target, r.nextStop())-r.step)
	seconds := r.passTimes(program.Step, &r.timeStep)
	ticket, began := r.issue(), time.Now()
	err := r.race(ctx, program.Batch{Stage: program.Step, Seed: r.recipe.Seed, First: r.step + 1, Count: count, Screened: r.screensItself(), Seconds: seconds})
	elapsed := max(time.Since(began), 1)
	if _, lost := errors.AsType[overtaken](err); lost {
		return err
	}
	r.keepPassTimes(program.Step, seconds)
	if r.settle(ticket, ticket, err); err != nil {
		return err
	}
	r.step, r.pace = r.step+count, int(time.Duration(count)*duration/elapsed)
	r.addSample(series{backend: r.backend.name}, elapsed.Seconds()/float64(count))
	if r.step%screenEvery < count {
		if err := r.screenBatch(ctx); err != nil {
			return err
		}
	}
	if err := r.serveHosts(ctx); err != nil {
		return err
	}
	return r.applyDue(ctx)
}

// advance takes the steps to a target, with no thought of other backends or of failure.
func (r *Run) advance(ctx context.Context, target int) (err error) {
	for r.step < target && err == nil {
		err = r.batch(ctx, target)
	}
	return err
}

// inspect runs a stage that leaves the state alone, and shows the buffer with its results.
func (r *Run) inspect(ctx context.Context, stage program.Stage, buffer int, visit func(offset int, words []uint32) error) error {
	if len(r.program.Stages[stage]) == 0 {
		return nil
	}
	if err := r.backend.Run(ctx, program.Batch{Stage: stage, Seed: r.recipe.Seed, First: r.step, Count: 1}); err != nil {
		return err
	}
	return r.backend.Read(ctx, buffer, visit)
}
