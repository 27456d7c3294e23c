package render

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/twinsim/twinsim/internal/suggest"
)

// Camera looks at a target from a yaw and a pitch, in degrees. At 0 and 0 it is on the +z side; at a pitch of 90, above.
type Camera struct {
	Target mgl64.Vec3 `json:"target"`
	Yaw    float64    `json:"yaw"`
	Pitch  float64    `json:"pitch"`
	// Span is half the height that the frame shows at the target.
	Span float64 `json:"span"`
	// Fov is the angle from the frame's top to its bottom, if it has Perspective.
	Fov         float64 `json:"fov"`
	Perspective bool    `json:"perspective"`
}

// cameraSpec is a model's camera. A Span of 0 is to be fitted.
type cameraSpec struct {
	Camera
	hasTarget bool
	// upright turns the scene so that y is up.
	upright mgl64.Mat3
	// spin is in degrees a step.
	spin float64
}

func (s *Scene) hasFixedCamera() bool { return s.Camera.Target != nil && s.Camera.Span != "" }

func (s *Scene) readCamera() (c cameraSpec, err error) {
	given, projections := s.Camera, []string{"orthographic", "perspective"}
	fromAbove := s.flat && given.Pitch == ""
	projection := cmp.Or(given.Projection, projections[int(truth(!fromAbove))])
	if c.Perspective, c.upright = projection == "perspective", mgl64.Ident3(); !slices.Contains(projections, projection) {
		return c, suggest.Unknown("projection", projection, projections)
	}
	if given.Up == "z" {
		c.upright = turn(0, -90)
	} else if given.Up != "" && given.Up != "y" {
		return c, suggest.Unknown("up", given.Up, []string{"y", "z"})
	}
	target, err := s.numbers("target", given.Target, 2, 3)
	if c.hasTarget = target != nil; c.hasTarget {
		c.Target = s.place(target, len(target))
	}
	errs := [6]error{err}
	c.Yaw, errs[1] = s.number("yaw", given.Yaw, 30*truth(!s.flat))
	c.Pitch, errs[2] = s.number("pitch", given.Pitch, 26+64*truth(fromAbove))
	c.Span, errs[3] = s.number("span", given.Span, 0)
	c.Fov, errs[4] = s.number("fov", given.Fov, 35)
	c.spin, errs[5] = s.number("spin", given.Spin, 0)
	if c.spin /= s.Rate; errors.Join(errs[:]...) == nil && (c.Fov < 1 || c.Fov > 150 || given.Span != "" && c.Span <= 0) {
		return c, errors.New("`fov` is from 1 to 150 degrees, and `span` is above 0")
	}
	return c, errors.Join(errs[:]...)
}

func snapped[V mgl64.Vec3 | mgl64.Mat3](v V, unit float64) []float64 {
	values := make([]float64, len(v))
	for i := range values {
		values[i] = math.Round(v[i]/unit) * unit
	}
	return values
}

// turn takes the scene's axes to a camera's. Rounding makes right angles exact.
func turn(yaw, pitch float64) mgl64.Mat3 {
	return mgl64.Mat3(snapped(mgl64.Rotate3DX(mgl64.DegToRad(pitch)).Mul3(mgl64.Rotate3DY(mgl64.DegToRad(-yaw))), 0x1p-26))
}

func (c Camera) slope() float64 { return steady(math.Tan(mgl64.DegToRad(c.Fov / 2))) }

// lens is a camera in front of a frame.
type lens struct {
	Camera
	Size
	perspective bool
	// toView gives right, up and towards the eye.
	toView mgl64.Mat3
	// centre is the pixel of the target.
	centre          mgl64.Vec2
	eye             mgl64.Vec3
	distance, focal float64
}

// stageArea is the part of a frame that the legend leaves free.
func (s *Scene) stageArea(size Size) mgl64.Vec2 {
	return mgl64.Vec2{float64(size.Width) - s.legendWidth(size), float64(size.Height)}
}

func (s *Scene) lens(c Camera, size Size, scene bounds) lens {
	l := lens{Camera: c, Size: size, perspective: c.Perspective, toView: turn(c.Yaw, c.Pitch).Mul3(s.camera.upright), centre: s.stageArea(size).Mul(0.5)}
	if l.distance, l.focal = c.Span/c.slope(), float64(size.Height)/2/c.Span; !c.Perspective {
		l.distance = 2 * (scene.size().Len() + scene.centre().Sub(c.Target).Len())
	}
	l.eye = c.Target.Add(l.toView.Row(2).Mul(l.distance))
	return l
}

// fitted is the model's camera at a step, with what it leaves open chosen so that the scene fills the frame.
func (s *Scene) fitted(scene bounds, size Size, step int) Camera {
	c, area := s.camera.Camera, s.stageArea(size)
	if !s.camera.hasTarget {
		c.Target = scene.centre()
	}
	if c.Span == 0 {
		c.Span = s.spanFor(c, scene, area)
		// In perspective the near side looms, so the target moves until the picture is balanced.
		for round := 0; round < 4 && c.Perspective && !s.camera.hasTarget && s.camera.spin == 0; round++ {
			axes, seen := turn(c.Yaw, c.Pitch).Mul3(s.camera.upright), nowhere
			for _, corner := range scene.corners() {
				at := axes.Mul3x1(corner.Sub(c.Target))
				at = at.Mul(c.Span / (c.Span - at[2]*c.slope()))
				seen = seen.with(bounds{at, at})
			}
			c.Target = c.Target.Add(axes.Transpose().Mul3x1(seen.centre().Vec2().Vec3(0).Mul(0.7)))
			c.Span = s.spanFor(c, scene, area)
		}
	}
	c.Span, c.Yaw = steady(c.Span), math.Mod(c.Yaw+steady(s.camera.spin*float64(step)), 360)
	return c
}

// spanFor is the least that shows the whole scene. A camera that spins keeps the one that suits its worst yaw.
func (s *Scene) spanFor(c Camera, scene bounds, area mgl64.Vec2) (span float64) {
	for yaw := 0.0; yaw <= 90*truth(s.camera.spin != 0); yaw += 15 {
		for _, corner := range scene.corners() {
			seen := turn(yaw+c.Yaw*truth(s.camera.spin == 0), c.Pitch).Mul3(s.camera.upright).Mul3x1(corner.Sub(c.Target))
			reach := max(math.Abs(seen[0])*area[1]/area[0], math.Abs(seen[1]))
			span = max(span, 1.06*reach+truth(c.Perspective)*seen[2]*c.slope(), 1e-30)
		}
	}
	return span
}

// toScreen is as Frame.to_screen.
func (l lens) toScreen() mgl64.Mat4 {
	view := l.toView.Mat4().Mul4(mgl64.Translate3D(-l.Target[0], -l.Target[1], -l.Target[2]))
	w, nearness := mgl64.Vec4{0, 0, 0, 1}, mgl64.Vec4{0, 0, 1 / l.distance, 1}
	if l.perspective {
		w, nearness = mgl64.Vec4{0, 0, -1 / l.distance, 1}, w
	}
	return mgl64.Mat4FromRows(mgl64.Vec4{l.focal}.Add(w.Mul(l.centre[0])), mgl64.Vec4{0, -l.focal}.Add(w.Mul(l.centre[1])), nearness, w).Mul4(view)
}

// pixelOf is where a place is seen, if it is ahead.
func (l lens) pixelOf(place mgl64.Vec3) (pixel mgl64.Vec2, ahead bool) {
	clip := l.toScreen().Mul4x1(place.Vec4(1))
	return mgl64.Vec2{steady(clip[0] / clip[3]), steady(clip[1] / clip[3])}, clip[3] > 1e-3
}

// rays are as Frame.ray_start and Frame.ray_step.
func (l lens) rays() (start, step mgl64.Mat3) {
	right, down, none := l.toView.Row(0).Mul(1/l.focal), l.toView.Row(1).Mul(-1/l.focal), mgl64.Vec3{}
	spread := mgl64.Mat3FromCols(right, down, right.Mul(-l.centre[0]).Sub(down.Mul(l.centre[1])))
	start, step = mgl64.Mat3FromCols(none, none, l.eye), mgl64.Mat3FromCols(none, none, l.toView.Row(2).Mul(-1))
	if l.perspective {
		return start, step.Add(spread.Mul(1 / l.distance))
	}
	return start.Add(spread), step
}

// footprint bounds what the frame shows of a plane, in units of two of its directions, unless it shows the horizon.
func (l lens) footprint(origin, across, down mgl64.Vec3) (seen bounds, bounded bool) {
	starts, steps := l.rays()
	seen, normal := nowhere, across.Cross(down)
	for corner := range 4 {
		pixel := mgl64.Vec3{float64(l.Width * (corner & 1)), float64(l.Height * (corner >> 1)), 1}
		start, step := starts.Mul3x1(pixel).Sub(origin), steps.Mul3x1(pixel)
		depth := -start.Dot(normal) / step.Dot(normal)
		if !(depth > 0 && depth < 1e3*l.distance) {
			return seen, false
		}
		hit := start.Add(step.Mul(depth))
		share := mgl64.Vec3{hit.Dot(across) / across.LenSqr(), hit.Dot(down) / down.LenSqr()}
		seen = seen.with(bounds{share, share})
	}
	return seen, true
}

// Move is a change of camera. Distances are in heights of the frame, and angles in degrees.
type Move struct {
	// Orbit turns about the target, and Look about the eye: to the right, and up.
	Orbit [2]float64 `json:"orbit"`
	Look  [2]float64 `json:"look"`
	// Pan drags the scene to the right and down.
	Pan [2]float64 `json:"pan"`
	// Fly goes to the right, up and ahead.
	Fly [3]float64 `json:"fly"`
	// Zoom doubles the scale so many times, about a place measured from the frame's top left corner.
	Zoom float64    `json:"zoom"`
	At   [2]float64 `json:"at"`
	// To is "home", "top", "perspective" or "orthographic".
	To string `json:"to"`
}

// Move takes the camera over from the model, or with "home" gives it back. It needs a frame to have been drawn.
func (v *Viewer) Move(m Move) {
	c, l := v.lens.Camera, v.lens
	if m.To == "home" || c.Span == 0 {
		v.Camera = nil
		return
	}
	if v.Camera != nil {
		c = *v.Camera
	}
	axes := func() mgl64.Mat3 { return turn(c.Yaw, c.Pitch).Mul3(v.upright).Transpose() }
	turnBy := func(by [2]float64) { c.Yaw, c.Pitch = math.Mod(c.Yaw+by[0], 360), mgl64.Clamp(c.Pitch+by[1], -90, 90) }
	turnBy(m.Orbit)
	toEye := mgl64.Vec3{0, 0, truth(c.Perspective) * c.Span / c.slope()}
	eye := c.Target.Add(axes().Mul3x1(toEye))
	turnBy([2]float64{-m.Look[0], -m.Look[1]})
	scale := math.Exp2(-mgl64.Clamp(m.Zoom, -8, 8))
	if span := c.Span * scale; span < 1e-5*v.reach || span > 1e3*v.reach {
		scale = 1
	}
	towards := mgl64.Vec2(m.At).Sub(l.centre.Mul(1 / float64(l.Height))).Mul(1 - scale).Sub(m.Pan)
	shift := mgl64.Vec3{towards[0] + m.Fly[0], m.Fly[1] - towards[1], -m.Fly[2]}.Mul(2 * c.Span)
	c.Target, c.Span = eye.Add(axes().Mul3x1(shift.Sub(toEye))), c.Span*scale
	switch m.To {
	case "top":
		c.Yaw, c.Pitch = 0, 90
	case "perspective", "orthographic":
		c.Perspective = m.To == "perspective"
	}
	if c.Target.Len() < 1e30 {
		v.Camera = &c
	}
}
