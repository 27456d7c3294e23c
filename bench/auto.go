package bench

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/twinsim/twinsim/sim"
)

// family is a model whose size can be chosen. Its parameters are each a root of the number of elements.
type family struct {
	model      string
	parameters []string
	axes       int
	large      float64
}

func (f family) at(elements float64) workload {
	side := math.Round(math.Pow(elements, 1/float64(f.axes)))
	w := workload{f.model, sized{count(int(side)) + []string{1: "", 2: "²", 3: "³"}[f.axes], elements, params{}}}
	for _, name := range f.parameters {
		w.params[name] = side
	}
	return w
}

// families are all the built-in models and examples.
func (s *session) families() []family {
	n, size := []string{"n"}, []string{"size"}
	all := []family{
		{"grayscott", size, 2, 3e7}, {"wilderness", n, 1, 8e6}, {"vitals", n, 1, 4e6}, {"connectome", n, 1, 3e5}, {"shield", n, 1, 1e6},
		{"world", []string{"population"}, 1, 5e5}, {"boids", n, 1, 3e4}, {"brusselator", []string{"width", "height", "depth"}, 3, 1e7},
		{"circles", n, 1, 1e6}, {"heat", size, 2, 3e7}, {"lattice_boltzmann", size, 2, 4e6}, {"life", size, 2, 3e7}, {"nbody", n, 1, 3e4},
		{"thermostat", size, 2, 1e7}, {"wave", size, 2, 3e7},
	}
	return pick(s, all[:1], all, all)
}

// job is a whole run: opening, stepping, perhaps with frames, and hashing.
type job struct {
	workload
	steps, frames int
}

func (j job) String() string {
	return fmt.Sprintf("%v, %d steps%s", j.workload, j.steps, map[bool]string{true: fmt.Sprintf(", %d frames", j.frames)}[j.frames > 0])
}

func (s *session) perform(ctx context.Context, j job, backend string) (hash string, err error) {
	options, stretch := sim.Options{Backend: backend, Params: j.params, Steps: j.steps, Grace: 1}, j.steps
	if j.frames > 0 {
		stretch = j.steps / j.frames
		options.FrameEvery, options.Resolution = stretch, sim.Size{Width: 640, Height: 360}
	}
	m, err := sim.Load(s.locate(j.model))
	if err != nil {
		return "", err
	}
	run, err := sim.Open(ctx, m, options)
	if err != nil {
		return "", err
	}
	defer run.Close()
	for viewer := (&sim.Viewer{}); run.Steps() < j.steps; {
		if err = run.Step(ctx, min(stretch, j.steps-run.Steps())); err == nil && j.frames > 0 {
			_, err = run.Frame(ctx, viewer)
		}
		if err != nil {
			return "", err
		}
	}
	return run.Hash(ctx)
}

// do gives the seconds that a job takes and its hash, or no hash if it takes longer than a limit.
func (s *session) do(j job, backend string, limit float64) (took float64, hash string) {
	ctx, cancel := context.WithTimeout(s.ctx, time.Duration(limit*float64(time.Second)))
	defer cancel()
	var err error
	s.work(func() { took = seconds(func() { hash, err = s.perform(ctx, j, backend) }) })
	if check(s.ctx.Err()); ctx.Err() == nil {
		check(err)
	}
	return took, hash
}

// contest times a job on auto and on each backend, and gives the figures by name.
// A backend is stopped once it has taken so many times as long as auto, and is not tried if it could not even open by then.
func (s *session) contest(j job, backends []string, patience float64) map[string]Figure {
	const longest, leastGPUStart = 600, 0.4
	s.warmDriver(j)
	var limit float64
	var hash string
	contenders := []contender{func() (took float64) {
		took, hash = s.do(j, sim.Auto, longest)
		limit = patience*took + 0.1
		return took
	}}
	for _, backend := range backends {
		contenders = append(contenders, func() float64 {
			if backend == sim.GPU && limit < leastGPUStart {
				return math.Inf(1)
			}
			took, other := s.do(j, backend, limit)
			require(other == "" || other == hash, "%v has another hash on %s", j, backend)
			return took
		})
	}
	figures := map[string]Figure{}
	for i, figure := range s.takeTurns(contenders...) {
		figures[append([]string{sim.Auto}, backends...)[i]] = figure
	}
	return figures
}

// warmDriver has a GPU's driver cache a job's shaders, so that whichever backend comes first does not pay for all.
// Only one process at a time may add to that cache.
func (s *session) warmDriver(j job) {
	if j.steps, j.frames = 1, min(j.frames, 1); s.Backend == sim.GPU {
		must(s.perform(s.ctx, j, sim.GPU))
	}
}

func best(figures map[string]Figure) (string, Figure) {
	if onGPU, timed := figures[sim.GPU]; timed && onGPU.Median < figures[sim.CPU].Median {
		return sim.GPU, onGPU
	}
	return sim.CPU, figures[sim.CPU]
}

// allowed is the ratio at which auto takes a tenth and 50 ms longer than a forced backend.
func allowed(forced Figure) float64 { return forced.Median / (1.1*forced.Median + 0.05) }

// jobsOf gives four jobs: tiny and large, short and long, with and without frames.
func (s *session) jobsOf(f family) []job {
	lasting := func(w workload, seconds float64) (steps int) {
		s.work(func() {
			steps = max(10, int(seconds/s.stepping(s.open(w.model, sim.Options{Backend: sim.CPU, Params: w.params}))()))
		})
		return steps
	}
	tiny, large := f.at(1000), f.at(pick(s, 2000, f.large/8, f.large))
	return []job{{tiny, 10, 0}, {tiny, lasting(tiny, pick(s, 0.01, 0.3, 0.3)), 10}, {large, 10, 2}, {large, lasting(large, pick(s, 0.01, 1, 5.0)), 0}}
}

// auto shows each model's worst job, and then the crossover.
func (s *session) auto() {
	backends := map[string][]string{sim.CPU: {sim.CPU}, sim.GPU: {sim.CPU, sim.GPU}}[s.Backend]
	for _, f := range s.families() {
		var worst job
		var figures map[string]Figure
		least := math.Inf(1)
		for _, j := range s.jobsOf(f) {
			timed := s.contest(j, backends, 1)
			if _, forced := best(timed); forced.Median/timed[sim.Auto].Median/allowed(forced) < least {
				worst, figures, least = j, timed, forced.Median/timed[sim.Auto].Median/allowed(forced)
			}
		}
		name, forced := best(figures)
		s.compare(worst.String(), milliseconds, figures[sim.Auto], "`"+name+"`", forced, allowed(forced))
	}
	crossing := s.crossing()
	s.table.Curves = &Curves{Title: fmt.Sprintf("Gray–Scott, %d steps, from opening to the hash", crossing[0].steps), X: "cells along a side", Y: "seconds", Points: map[string][][2]float64{}}
	for _, j := range crossing {
		for backend, figure := range s.contest(j, backends, 100) {
			s.table.Curves.Points[backend] = append(s.table.Curves.Points[backend], [2]float64{j.params["size"], figure.Median})
		}
	}
}

func (s *session) crossing() (jobs []job) {
	for _, side := range pick(s, []float64{16, 32}, []float64{32, 128, 512, 1024}, []float64{256, 1024, 2048, 3072, 4096, 6144}) {
		jobs = append(jobs, job{s.families()[0].at(side * side), 5040, 0})
	}
	return jobs
}
