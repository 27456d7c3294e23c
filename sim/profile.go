package sim

import (
	"slices"

	"github.com/twinsim/twinsim/wgsl/program"
)

// PassTime is what the passes of one name take in a step or a frame.
type PassTime struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// TimePasses has the passes of the next batch and the next frame timed, for the receipts.
func (r *Run) TimePasses() { r.timeStep, r.timeFrame = true, true }

// passTimes gives room for a stage's times, if they are wanted.
func (r *Run) passTimes(stage program.Stage, wanted *bool) []float64 {
	if !*wanted && !r.options.Profile {
		return nil
	}
	*wanted = false
	return make([]float64, len(r.backend.program.Stages[stage]))
}

func (r *Run) keepPassTimes(stage program.Stage, seconds []float64) {
	if seconds == nil {
		return
	}
	var times []PassTime
	for i, pass := range r.backend.program.Stages[stage] {
		if at := slices.IndexFunc(times, func(t PassTime) bool { return t.Name == pass.Kernel.Name }); at >= 0 {
			times[at].Seconds += seconds[i]
		} else if seconds[i] > 0 {
			times = append(times, PassTime{pass.Kernel.Name, seconds[i]})
		}
	}
	r.edit(func(receipts *Receipts) {
		*map[program.Stage]*[]PassTime{program.Step: &receipts.Passes, program.View: &receipts.FramePasses}[stage] = times
	})
}
