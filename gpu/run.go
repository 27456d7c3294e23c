package gpu

import (
	"context"
	"slices"
	"time"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// submissionTime is about how long one submission should last, so that a hang or an interruption soon shows.
const submissionTime = 50 * time.Millisecond

func (in *instance) Stride() int { return max(in.tiling.steps, 1) }

// round gives the passes that come next in a batch, and the steps that they take.
func (in *instance) round(batch program.Batch, step int) ([]program.Pass, int) {
	wanted := batch.First + batch.Count - step
	if batch.Screened {
		wanted = min(wanted, program.Round-(step-1)%program.Round)
	}
	if batch.Stage == program.Step && in.fused != nil && in.tiling.stepsWithin(wanted) > 0 {
		return in.fused, in.tiling.stepsWithin(wanted)
	}
	return in.program.Stages[batch.Stage], 1
}

// Run puts as many rounds in a submission as the last one suggests.
func (in *instance) Run(ctx context.Context, batch program.Batch) error {
	if err := in.compile(ctx, in.program.Stages[batch.Stage]); err != nil || len(in.program.Stages[batch.Stage]) == 0 {
		return err
	}
	for step, end := batch.First, batch.First+batch.Count; step < end; batch.Seconds = nil {
		submission, rounds := child.Submission{Seed: batch.Seed}, 0
		first, firstSteps := in.round(batch, step)
		var timed []int
		for i := range min(len(batch.Seconds), len(first), child.MaxTimed) {
			if in.Timestamps && first[i].RunsAt(step) {
				timed, submission.Timed = append(timed, i), len(timed)+1
			}
		}
		for ; step < end && rounds < max(in.rounds[batch.Stage], 1); rounds++ {
			passes, steps := in.round(batch, step)
			if batch.Screened && (step+steps-1)%program.Round == 0 {
				passes = slices.Concat(passes, in.program.Stages[program.Screen])
			}
			if err := in.record(ctx, &submission, passes, child.Round{Step: uint32(step), Steps: uint32(steps)}); err != nil {
				return err
			}
			step += steps
		}
		if submission.Dispatches == nil {
			continue
		}
		var outcome child.Outcome
		began := time.Now()
		if err := in.process.Call(ctx, in.Limit, "Run", submission, &outcome); err != nil {
			return err
		}
		if outcome.Fault != 0 {
			return map[uint32]error{exact.FaultLoopCap: ErrLoopCap, exact.FaultSubgroupWidth: errSubgroupWidth}[outcome.Fault]
		}
		for i, seconds := range outcome.Seconds {
			batch.Seconds[timed[i]] = seconds / float64(firstSteps)
		}
		in.rounds[batch.Stage] = min(int(time.Duration(rounds)*submissionTime/max(time.Since(began), 1)), child.MaxRounds)
	}
	return nil
}

func (in *instance) record(ctx context.Context, submission *child.Submission, passes []program.Pass, round child.Round) error {
	for _, pass := range passes {
		if !pass.RunsAt(int(round.Step)) {
			continue
		}
		p := in.pipelines[pass.Kernel]
		id, err := in.bind(ctx, p)
		if err != nil {
			return err
		}
		submission.Dispatches, round.Dispatches = append(submission.Dispatches, id), round.Dispatches+1
		if submission.CanFault = submission.CanFault || p.CanFault; pass.Stencil != nil {
			exchange(in.slabs, pass.Stencil, in.buffers)
		}
	}
	submission.Rounds = append(submission.Rounds, round)
	return nil
}
