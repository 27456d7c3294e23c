package ludus

import (
	"cmp"
	"slices"
)

// Chart is the plane of the phase portrait. Other states are held at their start.
type Chart struct {
	Axes [2]Axis `json:"axes"`
	// Fence and Failure are where the least barrier, and the plant's `intact`, change sign. Each point is from 0 to 1.
	Fence   [][2]float64 `json:"fence"`
	Failure [][2]float64 `json:"failure"`
}

// Axis is a variable and its range.
type Axis struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// charted is the plant under attack, or else that of the first fence.
func (c *Contract) charted() *plant { return cmp.Or(c.target, c.fences[0]).plant }

// axes are two variables: the states that the fence is about, then other states, and then an input.
func (c *Contract) axes() []int {
	axes := c.charted().Variables(cmp.Or(c.target, c.fences[0]).barrier)
	slices.Sort(axes)
	for i := 0; len(axes) < 2; i++ {
		if !slices.Contains(axes, i) {
			axes = append(axes, i)
		}
	}
	return axes[:2]
}

// Chart traces the fences.
func (c *Contract) Chart() (chart Chart) {
	const cells = 160
	p, axes := c.charted(), c.axes()
	for axis, i := range axes {
		chart.Axes[axis] = Axis{p.variables[i].name, p.variables[i].Low, p.variables[i].High}
	}
	least := c.fencesOf(p)[0].barrier
	for _, f := range c.fencesOf(p) {
		least = p.Min(least, f.barrier)
	}
	tape, point := p.Record(least, p.intact), p.startingPoint()
	var levels [cells + 1][cells + 1][2]float64
	for x := range levels {
		for y := range levels[x] {
			at := [2]float64{float64(x) / cells, float64(y) / cells}
			for axis, i := range axes {
				point[i] = chart.Axes[axis].Low + at[axis]*(chart.Axes[axis].High-chart.Axes[axis].Low)
			}
			values := tape.At(point)
			levels[x][y] = [2]float64{values[least], values[p.intact]}
			for i, curve := range []*[][2]float64{&chart.Fence, &chart.Failure} {
				for axis, before := range [2][2]float64{levels[max(x-1, 0)][y], levels[x][max(y-1, 0)]} {
					if crossing, back := at, levels[x][y][i]/(levels[x][y][i]-before[i]); back >= 0 && back < 1 {
						crossing[axis] -= back / cells
						*curve = append(*curve, crossing)
					}
				}
			}
		}
	}
	return chart
}
