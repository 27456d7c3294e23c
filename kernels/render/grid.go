package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/twinsim/twinsim/internal/suggest"
	"github.com/twinsim/twinsim/wgsl/model"
)

// grid is what a layer knows of a field.
type grid struct {
	// A sheet has columns and rows of cells. The index of one is firstCell plus steps times its column and row.
	cells, steps         [2]int
	firstCell            int
	origin, across, down mgl64.Vec3
	// box is the extent of the whole field in the scene.
	box                bounds
	smooth             bool
	scale, level       float64
	firstTexel, texels int
}

func (s *Scene) readGrid(l *layer) error {
	axes := map[bool]int{false: 2, true: 3}[l.kind == model.Slice || l.kind == model.Volume]
	if len(l.shape) != axes {
		return fmt.Errorf("a layer of %s needs %d axes, but its shape is %v: give it `over`", l.kind, axes, l.shape)
	}
	sides := slices.Clone(l.shape)
	slices.Reverse(sides)
	extent, err := s.numbers("extent", l.Extent, 2*axes)
	if err != nil {
		return err
	}
	for axis, n := range sides {
		at := map[int][]int{2: {0, 2}, 3: {0, 1, 2}}[axes][axis]
		if l.box.high[at] = float64(n); extent != nil {
			l.box.low[at], l.box.high[at] = extent[axis], extent[axes+axis]
		}
		if !(l.box.low[at] < l.box.high[at]) {
			return errors.New("`extent` is the least of each axis, then the most")
		}
	}
	wholeNumbers := l.subject.Scalars != nil && l.subject.Buffer.Scalars[l.subject.Scalars[0]].Kind != 'f'
	l.smooth, s.flat = *cmp.Or(l.Smooth, new(!wholeNumbers)), s.flat && l.kind == model.Field
	switch l.origin, l.cells, l.steps = l.box.low, [2]int(sides[:2]), [2]int{1, sides[0]}; l.kind {
	case model.Volume:
		return s.readVolume(l, sides)
	case model.Slice:
		err = s.readSlice(l, sides)
	default:
		l.across[0], l.down[2] = l.box.size()[0], l.box.size()[2]
		l.scale, err = s.number("scale", l.Scale, 0)
	}
	detail, failure := s.Sizes([]model.Expression{cmp.Or(l.Detail, "256")})
	if failure == nil {
		s.addSheet(l, min(detail[0], 2048))
	}
	return errors.Join(err, failure)
}

func (s *Scene) readSlice(l *layer, sides []int) error {
	names := []string{"x", "y", "z"}
	axis := slices.Index(names, cmp.Or(l.Axis, "z"))
	if axis < 0 {
		return suggest.Unknown("axis", l.Axis, names)
	}
	index, err := s.number("index", l.Index, float64(sides[axis]/2))
	if err == nil && (index < 0 || index >= float64(sides[axis])) {
		err = fmt.Errorf("`index` is %s, but the grid has %d cells along %s", model.Number(index), sides[axis], names[axis])
	}
	steps, others := []int{1, sides[0], sides[0] * sides[1]}, slices.Delete([]int{0, 1, 2}, axis, axis+1)
	l.firstCell, l.cells, l.steps = max(int(index), 0)*steps[axis], [2]int{sides[others[0]], sides[others[1]]}, [2]int{steps[others[0]], steps[others[1]]}
	l.origin[axis] += (math.Floor(index) + 0.5) / float64(sides[axis]) * l.box.size()[axis]
	l.across[others[0]], l.down[others[1]] = l.box.size()[others[0]], l.box.size()[others[1]]
	return err
}

func (s *Scene) addSheet(l *layer, mostQuads int) {
	quads := [2]int{1, 1}
	if l.kind == model.Heights {
		quads = [2]int{min(l.cells[0], mostQuads), min(l.cells[1], mostQuads)}
	}
	l.marks, l.elements = 2*quads[0]*quads[1], l.cells[0]*l.cells[1]
	l.texels = min(l.elements*l.finest()*l.finest(), texelsPerPixel*s.pixels())
	l.firstTexel, s.texels = s.texels, s.texels+l.texels
	maps.Copy(l.overrides, overrides{
		"elements": float64(l.elements), "columns": float64(l.cells[0]), "rows": float64(l.cells[1]), "has_heights": truth(l.kind == model.Heights),
		"first_cell": float64(l.firstCell), "column_step": float64(l.steps[0]), "row_step": float64(l.steps[1]),
		"quads_across": float64(quads[0]), "quads_down": float64(quads[1]),
	})
}

const texelsPerPixel = 2

// textureColumns is the most invocations that a texture can need, with part of a tile at each edge.
func (l *layer) textureColumns() int {
	return l.texels/constant("TILE") + min(l.cells[0]*l.finest(), l.texels) + min(l.cells[1]*l.finest(), l.texels) + constant("TILE")
}

// finest is the most texels across a cell. Beyond that it is the colours that are blended, not the values.
func (l *layer) finest() int {
	if !l.smooth || l.kind == model.Heights {
		return 1
	}
	return 4
}

func (s *Scene) readVolume(l *layer, sides []int) (err error) {
	const mostVoxels = 160
	voxels := 1
	for axis, name := range []string{"voxels_x", "voxels_y", "voxels_z"} {
		l.overrides[name], voxels = float64(min(sides[axis], mostVoxels)), voxels*min(sides[axis], mostVoxels)
	}
	s.allocate("voxels", voxels)
	maps.Copy(l.overrides, overrides{
		"has_volume": 1, "elements": float64(l.elements), "columns": float64(sides[0]), "rows": float64(sides[1]), "planes": float64(sides[2]), "row_step": float64(sides[0]),
	})
	if l.level, err = s.number("level", l.Level, math.NaN()); err != nil || l.Opacity == "" {
		return err
	}
	opacity, err := s.number("opacity", l.Opacity, 0)
	l.overrides["volume_opacity"] = min(max(opacity, 0), 1)
	return err
}

// window gives the cells of a sheet that may be in sight, as left, top, right and bottom, and the texels for them.
func (l *layer) window(lens lens) (window [4]float64, texels [2]float64) {
	cells, edges := [2]float64{float64(l.cells[0]), float64(l.cells[1])}, [2]mgl64.Vec3{l.across, l.down}
	seen, bounded := lens.footprint(l.origin, l.across, l.down)
	area := 1.0
	for axis := range cells {
		window[axis], window[axis+2] = 0, cells[axis]
		if bounded && l.kind != model.Heights {
			window[axis] = min(max(math.Floor(steady(seen.low[axis]*cells[axis]))-1, 0), cells[axis]-1)
			window[axis+2] = min(max(math.Ceil(steady(seen.high[axis]*cells[axis]))+1, window[axis]+1), cells[axis])
		}
		perCell := steady(lens.focal * edges[axis].Len() / cells[axis] * (1 + truth(lens.perspective)))
		if perCell > 1 {
			perCell = min(math.Ceil(perCell), float64(l.finest()))
		}
		texels[axis] = max((window[axis+2]-window[axis])*perCell, 1)
		area *= texels[axis]
	}
	room := float64(texelsPerPixel * lens.Width * lens.Height)
	texels[0] = min(max(math.Floor(steady(texels[0]*min(math.Sqrt(room/area), 1))), 1), room)
	texels[1] = max(min(math.Floor(texels[1]), math.Floor(room/texels[0])), 1)
	return window, texels
}

// rise is the way from the sheet to a height of 1.
func (l *layer) rise(seen extent) mgl64.Vec3 {
	const relief = 0.12
	if l.Scale != "" {
		return mgl64.Vec3{0, l.scale, 0}
	}
	return mgl64.Vec3{0, relief * max(l.box.size()[0], l.box.size()[2]) / seen.heights.length(), 0}
}

func (l *layer) describeGrid(r record, lens lens, seen extent) {
	origin, across, down, rise := l.origin, l.across, l.down, mgl64.Vec3{}
	switch l.kind {
	case model.Heights:
		rise = l.rise(seen)
	case model.Volume, model.Lines:
		origin, across[0], down[1], rise[2] = l.box.low, l.box.size()[0], l.box.size()[1], l.box.size()[2]
		r.set("level", cmp.Or(map[bool]float64{true: 0.5}[math.IsNaN(l.level)], (l.level-seen.values.low)/seen.values.length()))
	}
	r.set("origin", origin[:]...)
	r.set("across", across[:]...)
	r.set("down", down[:]...)
	r.set("rise", rise[:]...)
	if l.texels > 0 {
		window, texels := l.window(lens)
		r.set("window", window[:]...)
		r.set("texels", texels[:]...)
		r.set("first_texel", float64(l.firstTexel))
		r.set("smooth_texels", truth(l.smooth))
	}
}
