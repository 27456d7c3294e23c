// Package parity compares backends bit for bit, and finds where they first differ.
package parity

import (
	"context"
	"fmt"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Trial is a run to be repeated.
type Trial struct {
	Program *program.Program
	Seed    uint32
	Loaded  program.Contents
	Steps   int
	// Wayward programs go out of bounds and store NaNs on purpose, so the checker is spared them.
	Wayward bool
}

// Trajectory is a reference's states at some steps of a trial.
type Trajectory struct {
	Trial
	// Hash is that of the last state.
	Hash string

	reference program.Device
	stops     []stop
}

type stop struct {
	step  int
	state program.Contents
}

// Difference is the first word on which a backend departs from the reference.
type Difference struct {
	Step     int    `json:"step"`
	Buffer   string `json:"buffer"`
	Element  string `json:"element"`
	Expected string `json:"expected"`
	Found    string `json:"found"`
}

func (d Difference) String() string {
	return fmt.Sprintf("step %d, %s is %s, not %s", d.Step, d.Element, d.Found, d.Expected)
}

func (t Trial) start(ctx context.Context, d program.Device) (program.Instance, error) {
	in, err := d.Load(ctx, t.Program)
	if err != nil {
		return nil, err
	}
	if err := program.Start(ctx, in, t.Seed, t.Loaded); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

func (t Trial) advance(ctx context.Context, in program.Instance, from, to int) error {
	return in.Run(ctx, program.Batch{Stage: program.Step, Seed: t.Seed, First: from + 1, Count: to - from})
}

// Record runs a trial on the reference. It keeps steps 0, 1, 10, 100 and so on, between which fused schedules have room to run.
func Record(ctx context.Context, reference program.Device, trial Trial) (*Trajectory, error) {
	in, err := trial.start(ctx, reference)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	t := &Trajectory{Trial: trial, reference: reference}
	for step := 0; ; {
		state, err := program.ReadState(ctx, in, t.Program)
		if err != nil {
			return nil, err
		}
		if t.stops = append(t.stops, stop{step, state}); step == t.Steps {
			t.Hash, err = program.Hash(ctx, in, t.Program)
			return t, err
		}
		next := min(max(1, 10*step), t.Steps)
		if err := t.advance(ctx, in, step, next); err != nil {
			return nil, err
		}
		step = next
	}
}

// Until returns the trajectory as far as its last stop within so many steps.
func (t *Trajectory) Until(steps int) *Trajectory {
	short := *t
	for len(short.stops) > 1 && short.Steps > steps {
		short.stops, short.Hash = short.stops[:len(short.stops)-1], ""
		short.Steps = short.stops[len(short.stops)-1].step
	}
	return &short
}

// Compare repeats the trial on a device. The difference is nil if it gives the same bits.
func (t *Trajectory) Compare(ctx context.Context, d program.Device) (*Difference, error) {
	in, err := t.start(ctx, d)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	agreed := t.stops[0]
	for _, next := range t.stops {
		if err := t.advance(ctx, in, agreed.step, next.step); err != nil {
			return nil, err
		}
		difference, err := t.differ(ctx, in, next)
		if err != nil {
			return nil, err
		}
		if difference != nil {
			return t.narrow(ctx, in, agreed, difference)
		}
		agreed = next
	}
	return nil, nil
}

// narrow bisects the steps since the last agreement, running each attempt as one batch from there.
func (t *Trajectory) narrow(ctx context.Context, in program.Instance, agreed stop, first *Difference) (*Difference, error) {
	reference, err := t.reference.Load(ctx, t.Program)
	if err != nil {
		return nil, err
	}
	defer reference.Close()
	for good := agreed.step; first.Step-good > 1; {
		middle := stop{step: (good + first.Step) / 2}
		for _, instance := range []program.Instance{reference, in} {
			if err := agreed.state.WriteTo(ctx, instance); err != nil {
				return nil, err
			}
			if err := t.advance(ctx, instance, agreed.step, middle.step); err != nil {
				return nil, err
			}
		}
		if middle.state, err = program.ReadState(ctx, reference, t.Program); err != nil {
			return nil, err
		}
		switch difference, err := t.differ(ctx, in, middle); {
		case err != nil:
			return nil, err
		case difference == nil:
			good = middle.step
		default:
			first = difference
		}
	}
	return first, nil
}

func show(kind byte, word uint32) string {
	return fmt.Sprintf("%s (0x%08x)", model.Number(program.Decode(kind, word)), word)
}

func (t *Trajectory) differ(ctx context.Context, in program.Instance, expected stop) (first *Difference, err error) {
	for _, b := range t.Program.State() {
		kinds := b.Kinds()
		err := in.Read(ctx, b.Buffer, func(offset int, words []uint32) error {
			for i, want := range expected.state[b.Buffer][offset:][:len(words)] {
				if words[i] == want || first != nil {
					continue
				}
				if kind := kinds[(offset+i)%b.Stride]; kind != 0 && (kind != 'f' || !ir.IsNaN(want) || !ir.IsNaN(words[i])) {
					first = &Difference{expected.step, b.Name, b.Element(offset + i), show(kind, want), show(kind, words[i])}
				}
			}
			return nil
		})
		if err != nil || first != nil {
			return first, err
		}
	}
	return nil, nil
}
