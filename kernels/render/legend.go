package render

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// barred lists the layers that get a colour bar: the first two different ones with a map and a label.
func (s *Scene) barred(size Size) (layers []*layer) {
	const leastWidth, leastHeight = 300, 200
	for _, l := range s.layers {
		repeats := slices.ContainsFunc(layers, func(other *layer) bool {
			return other.label == l.label && slices.Equal(other.fixed, l.fixed) && l.fixed != nil
		})
		if l.width("colour") == 1 && l.label != "" && !repeats && len(layers) < 2 && size.Width >= leastWidth && size.Height >= leastHeight {
			layers = append(layers, l)
		}
	}
	return layers
}

func (s *Scene) legendWidth(size Size) float64 {
	return math.Round(116*size.unit()) * truth(s.barred(size) != nil)
}

// addLegend puts the bars beside the scene, or at the frame's edge if the scene reaches that far.
func (s *Scene) addLegend(v *Viewer, scene bounds) {
	layers, unit, left := s.barred(v.Size), v.unit(), s.stageArea(v.Size)[0]
	if s.flat && !v.lens.perspective {
		right := 0.0
		for _, corner := range scene.corners() {
			pixel, _ := v.lens.pixelOf(corner)
			right = max(right, pixel[0])
		}
		left = min(left, max(right+10*unit, left/2))
	}
	room := float64(v.Height) / float64(len(layers))
	for i, l := range layers {
		height := min(room-110*unit, 400*unit)
		s.addBar(l, v.extents[l.number].values, math.Round(left), math.Round(steady(room*(float64(i)+0.5)-height/2+12*unit)), math.Round(height), unit)
	}
}

func (s *Scene) addBar(l *layer, values interval, left, top, height, unit float64) {
	size, label, room := 15*unit, []rune(l.label), 94*unit
	labelSize := max(min(17*unit, 17*unit*room/textWidth(l.label, 17*unit)), 11*unit)
	for len(label) > 1 && textWidth(string(label), labelSize) > room+1 {
		label = append(label[:len(label)-2], '…')
	}
	barLeft, barRight := left+math.Round(10*unit), left+math.Round(28*unit)
	s.add("PANEL", mgl64.Vec4{left, top - 44*unit, left + 110*unit, top + height + 16*unit}, backing)
	s.add("RAMP", mgl64.Vec4{barLeft, top, barRight, top + height}, ink).set("first", float64(l.number))
	s.write(string(label), barLeft, top-19*unit, labelSize, ink)
	step := values.tickStep(min(max(height/(60*unit), 2), 5))
	first, last := math.Ceil(steady(values.low/step)-1e-3), math.Floor(steady(values.high/step)+1e-3)
	for n := range int(min(last-first, 20)) + 1 {
		tick := (first + float64(n)) * step
		y := top + math.Round(steady(height*(values.high-tick)/values.length()))
		s.add("PANEL", mgl64.Vec4{barRight + 1, y, barRight + 5*unit, y + math.Floor(unit/2)}, ink)
		s.write(short(tick, 7), barRight+10*unit, y+0.38*size, size, ink)
	}
}
