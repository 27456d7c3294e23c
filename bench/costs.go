package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/twinsim/twinsim/internal/safefile"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/program"
)

// costs times what comes on top of stepping.
func (s *session) costs() {
	for _, w := range []workload{{"grayscott", grid(32, 32)}, {"connectome", agents(100)}} {
		whole := s.alternate(func() float64 {
			_, took := s.command(w, 10, nil, "--backend="+map[string]string{sim.CPU: sim.Auto, sim.GPU: sim.GPU}[s.Backend])
			return took
		})[0]
		if work := w.String() + ", the whole command"; s.Backend == sim.CPU {
			s.compare(work, milliseconds, whole, "the limit", exactly(0.05), 1)
		} else {
			s.record(work, milliseconds, whole)
		}
	}
	side := pick(s, 256, 8192, 8192)
	s.work(func() { s.fileSpeeds(workload{"grayscott", grid(side, side/2)}) })
	s.peakMemory(workload{"grayscott", grid(side, side/2)})
	s.peakMemory(workload{"world", organisms(pick[int](s, 200, 5e5, 5e5))})
}

// threads shows, for each model, the size at which the default number of threads does worst against one.
func (s *session) threads() {
	s.sample /= 5
	for _, family := range s.families() {
		var worst []Figure
		var at workload
		for _, elements := range pick(s, []float64{100}, []float64{100, 1000, 1e4}, nil) {
			s.work(func() {
				w := family.at(min(elements, family.large))
				figures := s.alternate(s.stepping(s.open(w.model, sim.Options{Params: w.params})), s.stepping(s.open(w.model, sim.Options{Params: w.params, Threads: 1})))
				if worst == nil || figures[1].Median/figures[0].Median < worst[1].Median/worst[0].Median {
					worst, at = figures, w
				}
			})
		}
		s.compare(at.String(), microseconds, worst[0], "one thread", worst[1], 0.95)
	}
}

// fileSpeeds compares with copying the same file. Ours are on the disk when they return, and so is the copy beside them.
func (s *session) fileSpeeds(w workload) {
	run := s.open(w.model, sim.Options{Params: w.params})
	check(run.Step(s.ctx, 10))
	for _, format := range []struct {
		name        string
		write, read func(file string)
	}{
		{"state.npy", func(file string) { check(safefile.Write(file, must(run.Read(s.ctx, "u")).WriteNPY)) }, func(file string) { must(data.ReadFile(file)) }},
		{"state.ckpt", func(file string) { check(run.SaveCheckpoint(s.ctx, file)) }, func(file string) { must(sim.ReadCheckpoint(file)) }},
	} {
		file := s.path(format.name)
		figures := s.alternate(
			func() float64 { _ = os.Remove(file); return seconds(func() { format.write(file) }) }, func() float64 { return copyFile(file, true) },
			func() float64 { return seconds(func() { format.read(file) }) }, func() float64 { return copyFile(file, false) })
		size := rate("GB/s", float64(must(os.Stat(file)).Size())/1e9)
		s.compare(fmt.Sprintf("Writing `%s`, %.0f MB", format.name, 1e3*size.work), size, figures[0], "a copy, synced", figures[1], 0.5)
		s.compare(fmt.Sprintf("Reading `%s`", format.name), size, figures[2], "a copy", figures[3], 0.5)
	}
	resumed := must(sim.Resume(s.ctx, must(sim.ReadCheckpoint(s.path("state.ckpt"))), sim.Options{Backend: sim.CPU}))
	defer resumed.Close()
	require(bytes.Equal(must(resumed.Read(s.ctx, "u")).Bytes, must(data.ReadFile(s.path("state.npy"))).Bytes), "the two files disagree")
}

func copyFile(name string, sync bool) float64 {
	from, to := must(os.Open(name)), must(os.Create(name+".copy"))
	defer func() { _, _, _ = from.Close(), to.Close(), os.Remove(to.Name()) }()
	return seconds(func() {
		if must(io.Copy(to, from)); sync {
			check(to.Sync())
		}
	})
}

// peakMemory runs a command that writes checkpoints and results. A GPU's own process is not counted.
func (s *session) peakMemory(w workload) {
	p := must(sim.Trial(must(sim.Load(w.model)), sim.Options{Params: w.params})).Program
	limit := 1.3*float64(program.Bytes(p.Buffers)) + 2*float64(program.Bytes(p.State())) + 1e8
	peak := s.takeTurns(func() (most float64) {
		folder := must(os.MkdirTemp(s.folder, ""))
		defer os.RemoveAll(folder)
		s.command(w, 42, func(process int) { most = peakBytes(process) },
			"--backend="+s.Backend, "--out="+folder, "--every=21", "--checkpoint="+folder+"/run.ckpt", "--checkpoint-every=100ms")
		return most
	})[0]
	if peak.Median > 0 {
		s.compare(w.String()+", peak memory", unit{name: "MB", scale: 1e-6}, peak, "the limit", exactly(limit), 1)
	}
}

// peakBytes follows a process to its end, on Linux. What the system reports afterwards includes the parent's memory.
func peakBytes(process int) (most float64) {
	for ; ; time.Sleep(2 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(rest, &most); err != nil {
			return 1024 * most
		}
	}
}
