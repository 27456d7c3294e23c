package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/twinsim/twinsim/wgsl/model"
)

// interval is empty if high is below low.
type interval struct{ low, high float64 }

var nothing = interval{math.Inf(1), math.Inf(-1)}

func (i interval) length() float64 { return i.high - i.low }

func (i interval) with(x float64) interval { return interval{min(i.low, x), max(i.high, x)} }

// suits reports whether an interval that was chosen earlier will do for some data, so that the picture can keep still.
func (i interval) suits(data interval) bool {
	return i.low <= data.low && i.high >= data.high && data.length() > i.length()/3
}

// tickStep is 1, 2 or 5 times a power of ten, and goes about so many times into the interval.
func (i interval) tickStep(count float64) float64 {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(steady(i.length()/count), 'e', 3, 64), "e")
	lead, _ := strconv.ParseFloat(mantissa, 64)
	step, _ := strconv.ParseFloat(fmt.Sprint([]int{1, 2, 5, 10}[int(truth(lead > 1.5)+truth(lead > 3.2)+truth(lead > 7))], "e", exponent), 64)
	return step
}

// rounded widens an interval to round numbers, and gives one that is empty or a point some length.
func (i interval) rounded() interval {
	switch size := max(-i.low, i.high); {
	case i.high < i.low || size < 1e-30:
		return interval{0, 1}
	case i.length() < 1e-5*size:
		return i.with(0).rounded()
	}
	step := i.tickStep(10)
	return interval{math.Floor(steady(i.low/step)) * step, math.Ceil(steady(i.high/step)) * step}
}

type bounds struct{ low, high mgl64.Vec3 }

var nowhere = bounds{mgl64.Vec3{1e300, 1e300, 1e300}, mgl64.Vec3{-1e300, -1e300, -1e300}}

func (b bounds) size() mgl64.Vec3   { return b.high.Sub(b.low) }
func (b bounds) centre() mgl64.Vec3 { return b.low.Add(b.high).Mul(0.5) }
func (b bounds) isEmpty() bool      { return b.low[0] > b.high[0] }

func (b bounds) with(other bounds) bounds {
	for axis := range b.low {
		b.low[axis], b.high[axis] = min(b.low[axis], other.low[axis]), max(b.high[axis], other.high[axis])
	}
	return b
}

func (b bounds) grown(by float64) bounds {
	return bounds{b.low.Sub(mgl64.Vec3{by, by, by}), b.high.Add(mgl64.Vec3{by, by, by})}
}

func (b bounds) corners() (corners [8]mgl64.Vec3) {
	for i := range corners {
		for axis := range 3 {
			corners[i][axis] = []mgl64.Vec3{b.low, b.high}[i>>axis&1][axis]
		}
	}
	return corners
}

// extent is what a layer's picture is fitted to.
type extent struct {
	values, heights interval
	places          bounds
}

// trimmed is the range of some numbers, apart from a few that lie far out.
func trimmed(numbers []float64) interval {
	slices.Sort(numbers)
	last := len(numbers) - 1
	most := interval{numbers[last/50], numbers[last-last/50]}
	return interval{max(numbers[0], most.low-0.15*most.length()), min(numbers[last], most.high+0.15*most.length())}
}

// measure sums up a layer's samples.
func (s *Scene) measure(l *layer, samples record) extent {
	e := extent{nothing, nothing, nowhere}
	var coordinates [3][]float64
	offset := func(member string) int { return len(samples.words) - len(samples.element(0).member(member).words) }
	place, placed, ranges := offset("place"), offset("placed"), offset("ranges")
	for i := 0; i < constant("SAMPLES") && l.firstSample >= 0; i++ {
		words := samples.element(l.firstSample + i).words
		number := func(word int) float64 { return float64(math.Float32frombits(words[word])) }
		for n, into := range []*interval{&e.values, &e.heights} {
			if low, high := number(ranges+2*n), -number(ranges+2*n+1); low <= high {
				*into = into.with(low).with(high)
			}
		}
		for axis, x := range s.place([]float64{number(place), number(place + 1), number(place + 2)}, l.width("place")) {
			if words[placed] != 0 {
				coordinates[axis] = append(coordinates[axis], x)
			}
		}
	}
	for axis := 0; axis < 3 && coordinates[0] != nil; axis++ {
		span := trimmed(coordinates[axis])
		e.places.low[axis], e.places.high[axis] = span.low, span.high
	}
	return e
}

// follow changes what a picture is fitted to only where the data have left it, or shrunk within it.
func (held extent) follow(l *layer, now extent) extent {
	if l.colours.centred && now.values != nothing {
		now.values = now.values.with(-now.values.low).with(-now.values.high)
	}
	switch {
	case l.fixed != nil:
		held.values = interval{l.fixed[0], l.fixed[1]}
	case !held.values.suits(now.values):
		held.values = now.values.rounded()
	}
	if !held.heights.suits(now.heights) {
		held.heights = now.heights.rounded()
	}
	// Agents are given some leeway, or the picture would shake whenever one strayed.
	if room := held.places.grown(0.04 * held.places.size().Len()); held.places.isEmpty() || room.with(now.places) != room || now.places.size().Len() < held.places.size().Len()/2 {
		held.places = now.places
	}
	return held
}

// boundsOf is the part of the scene that the layers fill.
func (s *Scene) boundsOf(extents []extent) bounds {
	all := nowhere
	for i, l := range s.layers {
		switch box := l.box; {
		case l.kind == model.Heights:
			rise := l.rise(extents[i])[1]
			box.low[1], box.high[1] = min(rise*extents[i].heights.low, rise*extents[i].heights.high), max(rise*extents[i].heights.low, rise*extents[i].heights.high)
			fallthrough
		case l.isGrid():
			all = all.with(box)
		case !extents[i].places.isEmpty() && !s.has(model.Field):
			all = all.with(extents[i].places.grown(0.02 * extents[i].places.size().Len()))
		}
	}
	if all.isEmpty() {
		all = bounds{}
	}
	if all.size().Len() <= 1e-5*all.centre().Len() {
		return all.grown(max(1, 0.01*all.centre().Len()))
	}
	return all
}

// naturalSize is a radius at which a layer's elements neither hide one another nor are lost.
func (l *layer) naturalSize(places, scene bounds) float64 {
	if l.kind == model.Lines {
		return 0
	}
	sides, count := places.size(), float64(l.elements)
	slices.Sort(sides[:])
	spacing := max(sides[2]/count, math.Sqrt(sides[2]*sides[1]/count), math.Cbrt(sides[2]*sides[1]*sides[0]/count))
	if most := scene.size().Len() / 100; places.isEmpty() || spacing == 0 || 0.25*spacing > most {
		return most
	}
	return 0.25 * spacing
}
