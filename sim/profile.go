package sim

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/program"
)

// PassTime is what the passes of one name take in a step or a frame. One that skips steps is spread over them.
type PassTime struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

type profile struct {
	// timeStep and timeFrame ask for the passes of the next to be timed.
	timeStep, timeFrame bool
	// passSeconds are the latest times of the passes of timed.
	timed       *program.Program
	passSeconds map[*ir.Kernel]float64
}

// TimePasses has the passes of the next batch and the next frame timed, for the receipts.
func (r *Run) TimePasses() { r.timeStep, r.timeFrame = true, true }

// passTimes gives room for a stage's times, if they are wanted.
func (r *Run) passTimes(stage program.Stage, wanted *bool) []float64 {
	if !*wanted && !r.options.Profile {
		return nil
	}
	if *wanted = false; r.timed != r.backend.program {
		r.timed, r.passSeconds = r.backend.program, map[*ir.Kernel]float64{}
	}
	return make([]float64, len(r.backend.program.Stages[stage]))
}

func (r *Run) keepPassTimes(stage program.Stage, seconds []float64) {
	if seconds == nil {
		return
	}
	var times []PassTime
	for i, pass := range r.backend.program.Stages[stage] {
		if seconds[i] > 0 {
			r.passSeconds[pass.Kernel] = seconds[i] / float64(max(pass.Every, 1))
		}
		if at := slices.IndexFunc(times, func(t PassTime) bool { return t.Name == pass.Kernel.Name }); at >= 0 {
			times[at].Seconds += r.passSeconds[pass.Kernel]
		} else if r.passSeconds[pass.Kernel] > 0 {
			times = append(times, PassTime{pass.Kernel.Name, r.passSeconds[pass.Kernel]})
		}
	}
	r.edit(func(receipts *Receipts) {
		*map[program.Stage]*[]PassTime{program.Step: &receipts.Passes, program.View: &receipts.FramePasses}[stage] = times
	})
}
