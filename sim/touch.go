package sim

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Value is one scalar of the state.
type Value struct {
	Name string `json:"name"`
	// Text is exact, and may be NaN.
	Text string `json:"text"`
}

// Inspect gives what the state buffers hold for a cell or an agent: up to 100 scalars of each that has its shape.
func (r *Run) Inspect(ctx context.Context, hit Hit) (values []Value, err error) {
	const mostWords = 100
	err = r.survive(ctx, func(ctx context.Context) error {
		values = nil
		for _, b := range r.program.State() {
			width := b.Stride
			if len(b.Shape) >= len(hit.Shape) && slices.Equal(b.Shape[:len(hit.Shape)], hit.Shape) {
				for _, n := range b.Shape[len(hit.Shape):] {
					width *= n
				}
			} else if b.Name != hit.Buffer {
				continue
			}
			if hit.Index < 0 || hit.Index >= b.Words/width {
				continue
			}
			words, kinds := make([]uint32, min(width, mostWords)), b.Kinds()
			if err := r.backend.Peek(ctx, b.Buffer, hit.Index*width, words); err != nil {
				return err
			}
			for i, word := range words {
				if kind := kinds[i%b.Stride]; kind != 0 {
					values = append(values, Value{b.Element(hit.Index*width + i), model.Number(program.Decode(kind, word))})
				}
			}
		}
		return nil
	})
	return values, err
}

// Stroke sets one scalar of every cell of a 2-D or 3-D grid that lies within a radius of a line.
type Stroke struct {
	// Scalar counts those of an element. From and To are cells' indices, flattened.
	Scalar int     `json:"scalar,omitempty"`
	From   int     `json:"from"`
	To     int     `json:"to"`
	Radius int     `json:"radius"`
	Value  float64 `json:"value"`
}

// MostRadius is the largest of a stroke in a grid with so many axes.
func MostRadius(axes int) int { return map[int]int{2: 1024, 3: 24}[axes] }

func (s Stroke) check(b program.Buffer) error {
	switch cells := b.Words / b.Stride; {
	case MostRadius(len(b.Shape)) == 0:
		return fmt.Errorf("%s is not a 2-D or 3-D grid", b.Name)
	case s.Scalar < 0 || s.Scalar >= len(b.Scalars) || min(s.From, s.To) < 0 || max(s.From, s.To) >= cells:
		return fmt.Errorf("the stroke lies outside %s", b.Name)
	case s.Radius < 0 || s.Radius > MostRadius(len(b.Shape)):
		return fmt.Errorf("a stroke's radius in %s is from 0 to %d cells", b.Name, MostRadius(len(b.Shape)))
	case math.IsNaN(s.Value) || math.IsInf(s.Value, 0):
		return errors.New("a stroke's value must be finite")
	}
	_, err := program.Encode(b.Scalars[s.Scalar].Kind, s.Value)
	return err
}

// Paint makes a stroke now.
func (r *Run) Paint(ctx context.Context, buffer string, stroke Stroke) error {
	b, err := r.writable(buffer)
	if err == nil {
		err = stroke.check(b)
	}
	if err != nil {
		return BadInput(err)
	}
	return r.schedule(ctx, Event{Step: r.step, Buffer: buffer, Stroke: &stroke})
}

// rows gives the first and last column that the stroke covers in each row, as the union of discs along it.
func (s Stroke) rows(shape []int) map[int][2]int {
	shape = slices.Concat([]int{1}, shape)[len(shape)-2:]
	cell := func(i int) [3]int { return [3]int{i / shape[2] / shape[1], i / shape[2] % shape[1], i % shape[2]} }
	from, to, dabs, rows := cell(s.From), cell(s.To), 1, map[int][2]int{}
	for axis := range from {
		dabs = max(dabs, max(to[axis]-from[axis], from[axis]-to[axis])/max(s.Radius/4, 1))
	}
	for dab := range dabs + 1 {
		at := func(axis int) int { return from[axis] + (to[axis]-from[axis])*dab/dabs }
		for z := max(at(0)-s.Radius, 0); z <= min(at(0)+s.Radius, shape[0]-1); z++ {
			for y := max(at(1)-s.Radius, 0); y <= min(at(1)+s.Radius, shape[1]-1); y++ {
				square := s.Radius*s.Radius - (z-at(0))*(z-at(0)) - (y-at(1))*(y-at(1))
				if square < 0 {
					continue
				}
				half, row := int(math.Sqrt(float64(square))), z*shape[1]+y
				span, begun := rows[row]
				if !begun {
					span[0] = shape[2]
				}
				rows[row] = [2]int{min(span[0], max(at(2)-half, 0)), max(span[1], min(at(2)+half, shape[2]-1))}
			}
		}
	}
	return rows
}

func (s Stroke) apply(ctx context.Context, to program.Instance, b program.Buffer) (err error) {
	scalar, rows := b.Scalars[s.Scalar], s.rows(b.Shape)
	word, _ := program.Encode(scalar.Kind, s.Value)
	for _, row := range slices.Sorted(maps.Keys(rows)) {
		first, words := (row*b.Shape[len(b.Shape)-1]+rows[row][0])*b.Stride, make([]uint32, (rows[row][1]-rows[row][0]+1)*b.Stride)
		if b.Stride > 1 {
			err = to.Peek(ctx, b.Buffer, first, words)
		}
		for i := scalar.Offset; i < len(words); i += b.Stride {
			words[i] = word
		}
		if err = errors.Join(err, to.Write(ctx, b.Buffer, first, words)); err != nil {
			return err
		}
	}
	return nil
}
