package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/twinsim/twinsim/sim"
)

func open(name string, options sim.Options) *sim.Run {
	return must(sim.Open(ctx, must(sim.Load(name)), options))
}

// peer compiles one of the files in peers/, and returns what runs it and gives its output.
func peer(folder, file string, compiler ...string) func(args ...string) string {
	source, binary := filepath.Join(folder, file), filepath.Join(folder, "peer")
	check(os.WriteFile(source, must(files.ReadFile("peers/"+file)), 0o600))
	must(exec.Command(compiler[0], append(compiler[1:], "-o", binary, source)...).Output())
	return func(args ...string) string { return string(must(exec.Command(binary, args...).Output())) }
}

// rateIn finds the first rate that a peer printed, in thousands of millions a second.
func rateIn(output string) float64 {
	return must(strconv.ParseFloat(regexp.MustCompile(`([\d.]+) G\w*/s`).FindStringSubmatch(output)[1], 64))
}

func compareGrayScott(backend string, size, steps int, theirs func() float64) {
	run := open("grayscott", sim.Options{Backend: backend, Params: map[string]float64{"size": float64(size)}})
	defer run.Close()
	rates := alternate(func() float64 {
		return float64(size*size*steps) / seconds(func() { check(run.Step(ctx, steps)) }) / 1e9
	}, theirs)
	fmt.Printf("%5d²  twinsim %.2f Gcell/s  peer %.2f  ratio %.2f\n", size, rates[0], rates[1], rates[0]/rates[1])
}

func grayScottAgainstC() {
	folder := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(folder)
	c := peer(folder, "grayscott.c", "gcc", "-O3", "-march=native", "-ffast-math", "-fopenmp")
	for size := 128; size <= 4096; size *= 2 {
		steps := max((1<<30)/(size*size), 140)
		compareGrayScott(sim.CPU, size, steps, func() float64 { return rateIn(c(strconv.Itoa(size), strconv.Itoa(steps))) })
	}
}

func grayScottAgainstCUDA() {
	folder := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(folder)
	cuda := peer(folder, "grayscott.cu", "nvcc", "-O3", "-arch=native")
	compareGrayScott(sim.GPU, 8192, 3360, func() float64 { return rateIn(cuda()) })
}

// againstTwins gives the twins the same two cores by running two copies at once.
func againstTwins() {
	const steps = 3
	for _, kernel := range []struct {
		name string
		n    float64
	}{{"wilderness", 1e6}, {"vitals", 1e6}, {"connectome", 2e4}, {"shield", 5e4}} {
		var runs []*sim.Run
		for _, backend := range []string{sim.CPU, sim.Ref, sim.Ref} {
			runs = append(runs, open(kernel.name, sim.Options{Backend: backend, Threads: 2, Params: map[string]float64{"n": kernel.n}}))
		}
		together := func(runs ...*sim.Run) func() float64 {
			return func() float64 {
				var group sync.WaitGroup
				return seconds(func() {
					for _, run := range runs {
						group.Go(func() { check(run.Step(ctx, steps)) })
					}
					group.Wait()
				}) / float64(steps*len(runs))
			}
		}
		times := alternate(together(runs[0]), together(runs[1:]...))
		if must(runs[0].Hash(ctx)) != must(runs[1].Hash(ctx)) {
			log.Fatal(kernel.name, " differs from its twin")
		}
		fmt.Printf("%-10s n=%-7.0f cpu %.2f ms a step  twins %.1f  ratio %.1f\n", kernel.name, kernel.n, 1e3*times[0], 1e3*times[1], times[1]/times[0])
		for _, run := range runs {
			run.Close()
		}
	}
}

// stepOverhead steps a model whose kernels cost next to nothing, so its time bounds the cost of a call.
func stepOverhead() {
	const calls = 200000
	run := open("wilderness", sim.Options{Params: map[string]float64{"n": 1}})
	defer run.Close()
	step := func() { check(run.Step(ctx, 1)) }
	times := alternate(func() float64 {
		return seconds(func() {
			for range calls {
				step()
			}
		})
	}, func() float64 { return seconds(func() { check(run.Step(ctx, calls)) }) })
	fmt.Printf("Step(1): %.2f µs, of which the kernels take %.2f; %.0f allocations\n", 1e6*times[0]/calls, 1e6*times[1]/calls, testing.AllocsPerRun(10000, step))
}
