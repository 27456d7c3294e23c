package ludus

import (
	"fmt"
	"strings"

	"github.com/twinsim/twinsim/sim/ludus/spdl"
)

// Status is how a proof ended.
type Status string

// The ways in which a proof ends.
const (
	Certified Status = "certified"
	Refuted   Status = "refuted"
	Undecided Status = "undecided"
)

// Verdict is what a gate's proof found, whatever its record claims.
type Verdict struct {
	Gate   string `json:"gate"`
	Status Status `json:"status"`
	// Solver is what really ran, and Claimed what the record names.
	Solver  string `json:"solver"`
	Claimed string `json:"claimed"`
	Reason  string `json:"reason,omitempty"`
	Boxes   int    `json:"boxes,omitempty"`
	// At is a counterexample's states.
	At []float64 `json:"at,omitempty"`
}

func (v Verdict) String() string {
	text := fmt.Sprintf("%s: %s by %s", v.Gate, v.Status, v.Solver)
	if v.Claimed != v.Solver && v.Claimed != "" {
		text += " (not " + v.Claimed + ")"
	}
	if v.Boxes > 0 {
		text += fmt.Sprintf(" in %d boxes", v.Boxes)
	}
	return strings.TrimSuffix(text+": "+v.Reason, ": ")
}

// A budget counts boxes rather than time, so that a game replays.
const boxesPerMicrosecond, mostBoxes, usualTimeout = 4, 1_000_000, 2500

var solvers = map[string]string{spdl.Acyclic: "BUILTIN_KAHN", spdl.Invariance: "BUILTIN_INTERVAL", spdl.Unshielded: "BUILTIN_INTERVAL", spdl.RiskReduction: "BUILTIN_RRF"}

// Prove computes every gate.
func (c *Contract) Prove() (verdicts []Verdict) {
	for _, gate := range c.Gates {
		verdicts = append(verdicts, c.prove(gate))
	}
	return verdicts
}

// prove gives the verdict on the first of a gate's plants that is not certified.
func (c *Contract) prove(gate spdl.Gate) (v Verdict) {
	boxes, budget := 0, int(min(boxesPerMicrosecond*gate.Timeout.Value, mostBoxes))
	for _, p := range c.plantsOf(gate) {
		switch gate.Kind.Text {
		case spdl.Acyclic: // a plant with a cycle does not load
			v = Verdict{Status: Certified, Reason: strings.TrimPrefix(v.Reason+", "+strings.Join(p.order, ", "), ", ")}
		case spdl.RiskReduction:
			v = c.allocateRisk(p, budget)
		default:
			v = c.proveInvariance(p, gate.Kind.Text == spdl.Unshielded, budget)
		}
		if boxes += v.Boxes; v.Status != Certified {
			break
		}
	}
	v.Gate, v.Solver, v.Claimed, v.Boxes = gate.ID.Text, solvers[gate.Kind.Text], gate.Solver.Text, boxes
	return v
}

// allocateRisk multiplies the layers that protect each fence: its trip, and the shield if that is certified.
func (c *Contract) allocateRisk(p *plant, budget int) Verdict {
	const voted, unvoted = 100.0, 10.0
	proof, shield := c.proveInvariance(p, false, budget), voted
	for _, ch := range c.channels {
		if ch.plant == p && c.voters(ch) < 2 {
			shield = unvoted
		}
	}
	if proof.Status != Certified {
		shield = 1
	}
	v := Verdict{Status: Certified, Boxes: proof.Boxes}
	for _, f := range c.fencesOf(p) {
		v.Reason = fmt.Sprintf("%s has shield %v × trip %v, and needs %v", f.ID.Text, shield, f.trip.RiskReduction, p.RiskReduction)
		if shield*f.trip.RiskReduction < p.RiskReduction {
			v.Status = Refuted
			break
		}
	}
	return v
}
