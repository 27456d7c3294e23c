package bench

import (
	"math"
	"slices"
	"time"
)

// Figure is the median of some samples, with the least and the greatest.
type Figure struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

func exactly(x float64) Figure { return Figure{x, x, x} }

// unit turns seconds into what a table shows: a rate of so much work, or a time.
type unit struct {
	name        string
	work, scale float64
}

var milliseconds, microseconds = unit{name: "ms", scale: 1e3}, unit{name: "µs", scale: 1e6}

func rate(name string, work float64) unit { return unit{name: name, work: work} }

func (u unit) of(f Figure) Figure {
	if u.work > 0 {
		return Figure{u.work / f.Median, u.work / f.High, u.work / f.Low}
	}
	return Figure{u.scale * f.Median, u.scale * f.Low, u.scale * f.High}
}

func seconds(do func()) float64 {
	began := time.Now()
	do()
	return time.Since(began).Seconds()
}

// contender takes one sample, in seconds.
type contender func() float64

// alternate warms each contender up, and then takes turns between them.
func (s *session) alternate(contenders ...contender) []Figure {
	for _, sample := range contenders {
		sample()
	}
	return s.takeTurns(contenders...)
}

func (s *session) takeTurns(contenders ...contender) []Figure {
	samples, figures := make([][]float64, len(contenders)), make([]Figure, len(contenders))
	for range s.Rounds {
		for i, sample := range contenders {
			check(s.ctx.Err())
			samples[i] = append(samples[i], sample())
		}
	}
	for i, taken := range samples {
		slices.Sort(taken)
		figures[i] = Figure{(taken[(len(taken)-1)/2] + taken[len(taken)/2]) / 2, taken[0], taken[len(taken)-1]}
	}
	return figures
}

// perStep gives the time of one step, from as many as fill a sample. Their number is a multiple of the stride.
func (s *session) perStep(stride int, secondsFor func(steps int) float64) contender {
	const mostGrowth = 30
	wanted, strides := s.sample, 1
	return func() float64 {
		for {
			took := secondsFor(strides * stride)
			if took >= wanted/2 {
				return took / float64(strides*stride)
			}
			strides = int(math.Ceil(float64(strides) * min(wanted/took, mostGrowth)))
		}
	}
}
