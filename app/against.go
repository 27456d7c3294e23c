package app

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Comparison is how one buffer compares with a user's reference array.
type Comparison struct {
	Buffer string `json:"buffer"`
	File   string `json:"file"`
	Agrees bool   `json:"agrees"`
	// Outside counts the scalars beyond the tolerance, and First describes the first.
	Scalars int    `json:"scalars"`
	Outside int    `json:"outside"`
	First   string `json:"first,omitempty"`
	// The largest finite errors.
	Absolute float64 `json:"max_absolute_error"`
	Relative float64 `json:"max_relative_error"`
}

// reference is a user's own answer for a buffer.
type reference struct {
	program.Buffer
	file  string
	words []uint32
}

// readReferences reads DIR/NAME.npy for each state buffer that has one, rounding floats to f32.
func readReferences(p *program.Program, folder string) (references []reference, err error) {
	var wanted []string
	for _, b := range p.State() {
		r := reference{Buffer: b, file: filepath.Join(folder, b.Name+".npy")}
		if wanted = append(wanted, b.Name+".npy"); !exists(r.file) {
			continue
		}
		array, err := data.ReadFile(r.file)
		if err != nil {
			return nil, sim.BadInput(err)
		}
		if r.words, err = array.Words(b); err != nil {
			return nil, sim.BadInput(fmt.Errorf("%s: %w", r.file, err))
		}
		references = append(references, r)
	}
	if references == nil {
		return nil, sim.BadInput(fmt.Errorf("%s holds none of %v", folder, wanted))
	}
	return references, nil
}

// compare accepts a scalar if |ours − theirs| ≤ atol + rtol·|theirs|, or if both are NaN.
func (r reference) compare(ctx context.Context, run *sim.Run, rtol, atol float64) (Comparison, error) {
	array, err := run.Read(ctx, r.Name)
	ours := data.View[uint32](array)
	c := Comparison{Buffer: r.Name, File: r.file, Scalars: len(ours)}
	for i, word := range ours {
		scalar := r.Scalars[i%len(r.Scalars)]
		at := i/len(r.Scalars)*r.Stride + scalar.Offset
		found, expected := program.Decode(scalar.Kind, word), program.Decode(scalar.Kind, r.words[at])
		if found == expected || scalar.Kind == 'f' && ir.IsNaN(word) && ir.IsNaN(r.words[at]) {
			continue
		}
		miss := math.Abs(found - expected)
		finite := miss <= math.MaxFloat64
		if finite {
			if c.Absolute = max(c.Absolute, miss); expected != 0 {
				c.Relative = max(c.Relative, miss/math.Abs(expected))
			}
		}
		if !finite || miss > atol+rtol*math.Abs(expected) {
			if c.Outside++; c.First == "" {
				c.First = fmt.Sprintf("%s is %.9g, not %.9g", r.Element(at), found, expected)
			}
		}
	}
	c.Agrees = c.Outside == 0
	return c, err
}

// ArrayReport compares a run with a user's own arrays.
type ArrayReport struct {
	Agree   bool         `json:"agree"`
	Buffers []Comparison `json:"buffers"`
}

// CompareWithArrays takes a run to a step, and compares it with the arrays in a folder.
func CompareWithArrays(ctx context.Context, run *sim.Run, steps int, folder string, rtol, atol float64) (report ArrayReport, err error) {
	references, err := readReferences(run.Program(), folder)
	if err != nil {
		return report, err
	}
	report.Agree, err = true, run.Step(ctx, steps)
	for i := 0; i < len(references) && err == nil; i++ {
		var c Comparison
		c, err = references[i].compare(ctx, run, rtol, atol)
		report.Agree, report.Buffers = report.Agree && c.Agrees, append(report.Buffers, c)
	}
	return report, err
}

// WriteTable prints the report for people.
func (r ArrayReport) WriteTable(w io.Writer) error {
	t := table(w)
	fmt.Fprintln(t, "buffer\tlargest error\trelative\tverdict")
	for _, c := range r.Buffers {
		verdict := "within the tolerance"
		if !c.Agrees {
			verdict = fmt.Sprintf("%d of %d outside the tolerance; first, %s", c.Outside, c.Scalars, c.First)
		}
		fmt.Fprintf(t, "%s\t%.3g\t%.3g\t%s\n", c.Buffer, c.Absolute, c.Relative, verdict)
	}
	return t.Flush()
}
