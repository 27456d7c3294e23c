package render

import (
	"math"
	"slices"
	"strconv"

	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

// addDefaults gives a view that shows no data a layer of its own, and a 3-D grid its outline.
func (s *Scene) addDefaults() (err error) {
	if !slices.ContainsFunc(s.layers, func(l *layer) bool { return l.kind != model.Text }) {
		err = s.addGuess(s.base.State())
	}
	if i := slices.IndexFunc(s.layers, func(l *layer) bool { return l.kind == model.Volume || l.kind == model.Slice }); i >= 0 {
		s.outline(s.layers[i])
	}
	return err
}

// addGuess shows the first grid; or else the first agents that have positions; or else the first buffer, row by row.
func (s *Scene) addGuess(state []program.Buffer) error {
	// A short last axis is more likely a list for each element than a grid.
	const leastGridSide = 8
	for _, b := range state {
		if spec, name := (model.Layer{}), model.Expression(b.Name+b.Scalars[0].Path); len(b.Shape) >= 2 && len(b.Shape) <= 3 && b.Shape[len(b.Shape)-1] >= leastGridSide {
			*[]*model.Expression{2: &spec.Field, 3: &spec.Volume}[len(b.Shape)] = name
			return s.addLayer(spec, model.TermOf(b, 0))
		}
	}
	for _, vaguely := range []bool{false, true} {
		for _, b := range state {
			if position := b.Position(vaguely); position != nil && len(b.Shape) > 0 {
				return s.addLayer(model.Layer{Points: model.Expression(b.Name)}, model.TermOf(b, position...))
			}
		}
	}
	if len(state) == 0 {
		return nil
	}
	b := state[0]
	count := b.Words / b.Stride
	across := int(math.Ceil(math.Sqrt(float64(count))))
	over := []model.Expression{model.Expression(strconv.Itoa((count-1)/across + 1)), model.Expression(strconv.Itoa(across))}
	return s.addLayer(model.Layer{Field: model.Expression(b.Name + b.Scalars[0].Path), Shaped: over, Smooth: new(false)}, model.TermOf(b, 0))
}
