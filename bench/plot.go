package bench

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"

	"github.com/twinsim/twinsim/internal/safefile"
)

// Curves are drawn on logarithmic axes.
type Curves struct {
	Title  string                  `json:"title"`
	X      string                  `json:"x"`
	Y      string                  `json:"y"`
	Points map[string][][2]float64 `json:"points"`
}

// ticksAt labels the values that were measured, or for none each 1, 2 and 5.
func ticksAt(values []float64) (ticks plot.ConstantTicks) {
	for power := 0.001; len(values) == 0 && power < 1e4; power *= 10 {
		ticks = append(ticks, ticksAt([]float64{power, 2 * power, 5 * power})...)
	}
	for _, value := range values {
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprintf("%.5g", value)})
	}
	return ticks
}

func (t Table) plot() *plot.Plot {
	if t.Curves == nil || len(t.Curves.Points) == 0 {
		return nil
	}
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = t.Curves.Title+" ("+t.Machine+")", t.Curves.X, t.Curves.Y
	p.Add(plotter.NewGrid())
	var xs []float64
	for i, name := range slices.Sorted(maps.Keys(t.Curves.Points)) {
		var points plotter.XYs
		for _, point := range t.Curves.Points[name] {
			if point[0] > 0 && point[1] > 0 {
				points, xs = append(points, plotter.XY{X: point[0], Y: point[1]}), append(xs, point[0])
			}
		}
		if line, marks, err := plotter.NewLinePoints(points); err == nil {
			line.Color, line.Width, marks.Color, marks.Shape = plotutil.DarkColors[i%len(plotutil.DarkColors)], 1.5, plotutil.DarkColors[i%len(plotutil.DarkColors)], plotutil.Shape(i)
			p.Add(line, marks)
			p.Legend.Add(name, line, marks)
		}
	}
	slices.Sort(xs)
	p.X.Scale, p.Y.Scale, p.X.Tick.Marker, p.Y.Tick.Marker = plot.LogScale{}, plot.LogScale{}, ticksAt(slices.Compact(xs)), ticksAt(nil)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = p.X.Min/1.1, p.X.Max*1.1, p.Y.Min/1.5, p.Y.Max*2
	p.Legend.Top, p.Legend.Left = true, true
	return p
}

func savePlot(p *plot.Plot, name string) error {
	drawn, err := p.WriterTo(20*vg.Centimeter, 11*vg.Centimeter, "svg")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o777)
	}
	if err != nil {
		return err
	}
	return safefile.Write(name, func(w io.Writer) error {
		_, err := drawn.WriteTo(w)
		return err
	})
}
