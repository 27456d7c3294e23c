package parity

import (
	"context"
	"errors"
	"fmt"

	"github.com/twinsim/twinsim/cpuref"
	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Backend is a device under its name in a report.
type Backend struct {
	Name   string         `json:"name"`
	Detail string         `json:"detail"`
	Device program.Device `json:"-"`
	// slow backends repeat only the start of a trial.
	slow bool
}

// Panel is every backend that this machine has, apart from the reference.
type Panel struct {
	Backends []Backend
	// NoGPU is why there is no GPU among them.
	NoGPU error
	// Refused is set when there is a GPU, but it fails the start-up check.
	Refused bool

	connection *gpu.Connection
}

// Convene opens the backends. With inexact, the GPU gets no lowering.
func Convene(ctx context.Context, threads int, adapter string, inexact bool) *Panel {
	one, all := vector.Device{Threads: 1}, vector.Device{Threads: threads}
	p := &Panel{Backends: []Backend{{"checked", "the checking interpreter", interp.Device{Check: true}, true}, {"cpu×1", one.String(), one, false}}}
	if all.String() != one.String() {
		p.Backends = append(p.Backends, Backend{"cpu", all.String(), all, false})
	}
	if p.connection, p.NoGPU = gpu.Connect(ctx, adapter); p.NoGPU != nil {
		return p
	}
	device := gpu.Device{Connection: p.connection, Lowering: exact.Inexact}
	if !inexact {
		if device, _, p.NoGPU = Admit(ctx, p.connection, p.connection.Ladder()); p.NoGPU != nil {
			p.Refused = true
			return p
		}
	}
	p.Backends = append(p.Backends, Backend{"gpu", fmt.Sprintf("%v; %s; lowering %s", device.Adapter, device.Driver, device.Lowering.Name), device, false})
	return p
}

// Close lets the GPU go.
func (p *Panel) Close() {
	if p.connection != nil {
		p.connection.Close()
	}
}

// Verdict is how one backend did in one trial.
type Verdict struct {
	Backend    string      `json:"backend"`
	Steps      int         `json:"steps"`
	Agrees     bool        `json:"agrees"`
	Difference *Difference `json:"first_difference,omitempty"`
	Failure    string      `json:"failure,omitempty"`
}

// Judge compares each backend with the reference, and gives the reference's hash.
func (p *Panel) Judge(ctx context.Context, trial Trial) (hash string, verdicts []Verdict, err error) {
	const slowSteps, slowBytes = 10, 16 << 20
	whole, err := Record(ctx, cpuref.Reference{}, trial)
	if err != nil {
		return "", nil, err
	}
	for _, backend := range p.Backends {
		t := whole
		if backend.slow {
			if t = whole.Until(slowSteps); trial.Wayward || program.Bytes(trial.Program.Buffers) > slowBytes {
				continue
			}
		}
		v := Verdict{Backend: backend.Name, Steps: t.Steps}
		if v.Difference, err = t.Compare(ctx, backend.Device); ctx.Err() != nil {
			return "", nil, errors.Join(err, ctx.Err())
		} else if err != nil {
			v.Failure = err.Error()
		}
		v.Agrees = v.Difference == nil && err == nil
		verdicts = append(verdicts, v)
	}
	return whole.Hash, verdicts, nil
}
