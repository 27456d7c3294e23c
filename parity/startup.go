package parity

import (
	"context"
	"fmt"
	"slices"

	"github.com/twinsim/twinsim/cpuref"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Attempt is the outcome of the start-up check under one lowering.
type Attempt struct {
	Lowering   string      `json:"lowering"`
	Passed     bool        `json:"passed"`
	Difference *Difference `json:"first_difference,omitempty"`
}

// Sample records a few steps of a small program: enough for a plain step and for a fused dispatch.
func Sample(ctx context.Context, trial Trial) (*Trajectory, error) {
	if trial.Steps = 2; trial.Program.FusableStencil() != nil {
		trial.Steps = 10 + program.MostFused // the last comparison is of all steps after the tenth
	}
	// Step 1 runs every pass, but on a state in which little has happened.
	if slices.ContainsFunc(trial.Program.Stages[program.Step], func(pass program.Pass) bool { return pass.Every > 1 }) {
		trial.Steps = 17
	}
	// Beyond this many bytes in all its steps, the interpreter would keep the GPU waiting for too long.
	const mostInterpreted = 1 << 20
	var reference program.Device = cpuref.Reference{}
	if trial.Program.Twin == "" && program.Bytes(trial.Program.Buffers)*int64(trial.Steps) > mostInterpreted {
		reference = vector.Device{Threads: 1}
	}
	return Record(ctx, reference, trial)
}

// Admit gives a GPU the first lowering of a ladder under which it repeats the hostile shader and the samples.
// If there is none, it is refused.
func Admit(ctx context.Context, c *gpu.Connection, ladder []exact.Lowering, samples ...*Trajectory) (gpu.Device, []Attempt, error) {
	hostile, err := Hostile()
	if err != nil {
		return gpu.Device{}, nil, err
	}
	var attempts []Attempt
	for _, lowering := range ladder {
		device := gpu.Device{Connection: c, Lowering: lowering}
		var difference *Difference
		for _, trajectory := range append([]*Trajectory{hostile}, samples...) {
			if difference, err = trajectory.Compare(ctx, device); err != nil {
				return gpu.Device{}, attempts, err
			} else if difference != nil {
				break
			}
		}
		if attempts = append(attempts, Attempt{lowering.Name, difference == nil, difference}); difference == nil {
			return device, attempts, nil
		}
	}
	last, hint := attempts[len(attempts)-1].Difference, ""
	if hostile.Program.Find(last.Buffer) < 0 {
		hint = "; if the model has a race, --backend checked finds it"
	}
	return gpu.Device{}, attempts, fmt.Errorf("%s fails parity even under the strongest lowering: at %v%s", c.Name, last, hint)
}

// Confirm repeats the samples on a GPU that has since chosen a stencil's schedule, which they then get too.
func Confirm(ctx context.Context, device gpu.Device, samples ...*Trajectory) error {
	for _, sample := range samples {
		difference, err := sample.Compare(ctx, device)
		if err != nil {
			return err
		} else if difference != nil {
			return fmt.Errorf("%s fails parity when it takes several steps at once: at %v", device.Name, difference)
		}
	}
	return nil
}
