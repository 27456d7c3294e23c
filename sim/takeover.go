package sim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/wgsl/program"
)

const (
	// snapshotShare is the part of a GPU's time that is spent on snapshots, at most.
	snapshotShare = 0.02
	// mostAttempts is how often a GPU may fail before the run gets any further.
	mostAttempts = 4
)

// safety is what lets a run outlive its GPU.
type safety struct {
	// anchor is the last snapshot, with every event since among its pending ones. Only a GPU has one.
	anchor *Snapshot
	// ownsAnchor is set if nothing else refers to the anchor's memory, which may then become the spare.
	ownsAnchor bool
	spare      program.Contents
	anchored   time.Time
	// anchorCost is how long the last snapshot took, and eventBytes what has been sent since.
	anchorCost time.Duration
	eventBytes int64

	failures, failedAt int
}

func (r *Run) dropAnchor(s *Snapshot, owned bool) {
	if r.spare = nil; r.ownsAnchor && owned {
		r.spare = r.anchor.state
	}
	if r.anchor, r.ownsAnchor = nil, false; r.backend.name == GPU {
		r.anchor, r.ownsAnchor, r.anchored, r.eventBytes = new(*s), owned, time.Now(), 0
		r.anchor.moment = s.copy()
	}
}

func (r *Run) rememberForReplay(e Event) {
	if r.anchor != nil {
		r.anchor.pending, r.eventBytes = queued(r.anchor.pending, e), r.eventBytes+int64(len(e.Bytes))+1<<16
	}
}

// keepAnchorFresh takes a snapshot when enough time has passed to pay for one, or events are piling up.
func (r *Run) keepAnchorFresh(ctx context.Context) error {
	const assumedBytesPerSecond, shortestInterval, mostEventBytes = 1e9, 250 * time.Millisecond, 256 << 20
	if r.anchor == nil {
		return nil
	}
	if r.anchorCost == 0 {
		r.anchorCost = time.Duration(float64(program.Bytes(r.program.State())) / assumedBytesPerSecond * float64(time.Second))
	}
	if time.Since(r.anchored) < max(time.Duration(float64(r.anchorCost)/snapshotShare), shortestInterval) && r.eventBytes < mostEventBytes {
		return nil
	}
	began := time.Now()
	s, err := r.capture(ctx, r.spare)
	if err != nil {
		return err
	}
	r.dropAnchor(s, true)
	r.anchorCost = time.Since(began)
	r.edit(func(receipts *Receipts) {
		receipts.Snapshots, receipts.SnapshotSeconds = receipts.Snapshots+1, receipts.SnapshotSeconds+r.anchorCost.Seconds()
	})
	return nil
}

// survive does something with the backend. If a GPU fails, the run is brought back to the same step elsewhere, and it is done again.
func (r *Run) survive(ctx context.Context, do func(context.Context) error) error {
	if r.broken != nil {
		return r.broken
	}
	for {
		err := do(ctx)
		if _, survivable := errors.AsType[deviceError](err); !survivable || ctx.Err() != nil && !gpu.Lost(err) {
			return err
		}
		for target := r.step; err != nil; err = r.catchUp(ctx, target) {
			if err = r.takeOver(ctx, err, target); err != nil {
				r.broken = err
				return err
			}
		}
	}
}

func (r *Run) catchUp(ctx context.Context, target int) error {
	if err := r.impose(ctx, r.anchor); err != nil {
		return err
	}
	err := r.advance(ctx, target)
	if r.backend.name != GPU {
		r.anchor, r.ownsAnchor, r.spare = nil, false, nil
	}
	return err
}

// takeOver replaces a GPU that has failed, by a fresh one or under Auto by the CPU.
func (r *Run) takeOver(ctx context.Context, failure error, step int) error {
	if _, survivable := errors.AsType[deviceError](failure); !survivable || ctx.Err() != nil {
		return failure
	}
	if r.failures++; step > r.failedAt {
		r.failures = 1
	}
	r.failedAt = step
	r.backend.Close()
	attempts, auto := mostAttempts, r.options.Backend == Auto
	if auto {
		attempts = 2
	}
	var next *backend
	err := fmt.Errorf("the GPU keeps failing after step %d: %w", step, failure)
	if errors.Is(failure, gpu.ErrLoopCap) {
		err = fmt.Errorf("the GPU failed after step %d: %w", step, failure)
	} else if r.failures < attempts {
		if next, err = r.gpuRequest().openPatiently(ctx); err != nil {
			err = fmt.Errorf("the GPU failed after step %d (%w), and would not open again: %w", step, failure, err)
		}
	}
	where := "a fresh GPU process"
	if err != nil && auto && ctx.Err() == nil {
		where = "the CPU"
		next, err = r.openBackend(ctx, CPU)
	}
	if err != nil {
		return err
	}
	reason := fmt.Sprintf("%v; going on from step %d on %s", failure, r.anchor.step, where)
	fmt.Fprintln(r.options.Log, "twinsim:", reason)
	r.replaceBackend(next, reason)
	return nil
}
