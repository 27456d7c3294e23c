package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

// peer is a program in peers/, which speaks as peer.h says.
type peer struct {
	name, file string
	args       []any
	// goal is how many times as fast as the peer twinsim should be, or 0.
	goal float64
}

// plain is a peer that either compiler builds.
func (s *session) plain(file string, goal float64, args ...any) peer {
	return peer{map[string]string{sim.CPU: "gcc OpenMP", sim.GPU: "CUDA"}[s.Backend], file, args, goal}
}

// conversation is a peer that is running.
type conversation struct {
	process  *exec.Cmd
	requests io.Writer
	replies  *bufio.Reader
	errors   bytes.Buffer
}

func lastLine(text []byte) string {
	trimmed := strings.TrimSpace(string(text))
	return trimmed[strings.LastIndexByte(trimmed, '\n')+1:]
}

// build gives the command that runs a peer's file.
func (s *session) build(file string) ([]string, error) {
	source := s.path("peers", file)
	if filepath.Ext(file) == ".py" {
		return []string{s.Python, source}, nil
	}
	compiler := map[string]string{
		sim.CPU: "g++ -std=c++17 -O3 -march=native -ffast-math -fopenmp",
		sim.GPU: "nvcc -x cu -std=c++17 -O3 -arch=native --extended-lambda --default-stream per-thread",
	}[s.Backend]
	binary, words := source+"."+s.Backend, strings.Fields(compiler)
	if _, tried := s.built[binary]; !tried {
		output, err := exec.CommandContext(s.ctx, words[0], append(words[1:], "-o", binary, source)...).CombinedOutput()
		if s.built[binary] = err; len(output) > 0 && err != nil {
			s.built[binary] = errors.New(lastLine(output))
		}
	}
	return []string{binary}, s.built[binary]
}

// start has a peer take its first steps. One that cannot is left out, with a line in the log.
func (s *session) start(p peer, steps int) *conversation {
	command, err := s.build(p.file)
	c := &conversation{process: exec.CommandContext(s.ctx, command[0], command[1:]...)}
	for _, arg := range p.args {
		c.process.Args = append(c.process.Args, fmt.Sprint(arg))
	}
	c.process.Dir, c.process.Stderr, c.process.Env = s.folder, &c.errors, append(os.Environ(), "TWINSIM="+s.Executable)
	if err == nil {
		c.requests, c.replies = must(c.process.StdinPipe()), bufio.NewReader(must(c.process.StdoutPipe()))
		err = c.process.Start()
	}
	if err == nil {
		s.cleanups = append(s.cleanups, c.end)
		_, err = c.ask(steps)
	}
	if check(s.ctx.Err()); err != nil {
		fmt.Fprintf(s.Log, "%s is left out: %v\n", p.name, err)
		return nil
	}
	return c
}

func (c *conversation) end() {
	_, _ = c.process.Process.Kill(), c.process.Wait() // it may have ended already
}

func (c *conversation) ask(steps int) (took float64, err error) {
	if _, err = fmt.Fprintln(c.requests, steps); err == nil {
		_, err = fmt.Fscanln(c.replies, &took)
	}
	if err != nil {
		c.end()
		return 0, fmt.Errorf("it ended with %q", lastLine(c.errors.Bytes()))
	}
	return took, nil
}

func (c *conversation) secondsFor(steps int) float64 { return must(c.ask(steps)) }

func (s *session) share(inputs arrays) {
	for name, array := range inputs {
		check(os.WriteFile(s.path(name+".in"), array.Bytes, 0o600))
	}
}

// agreement says how close a peer's answer must be, since the peers round differently.
type agreement struct {
	// tolerances are by buffer. For 0 the bits must be the same.
	tolerances map[string]float64
	// strays is the share of numbers that may be further off, where rounding decides which neighbours count.
	strays float64
}

// agree compares what a peer has saved, which may be only the start of each buffer.
func (s *session) agree(run *sim.Run, name string, a agreement) {
	for buffer, tolerance := range a.tolerances {
		ours, theirs := must(run.Read(s.ctx, buffer)), data.Array{Bytes: must(os.ReadFile(s.path(buffer + ".out")))}
		check(os.Remove(s.path(buffer + ".out")))
		same := bytes.Equal(ours.Bytes, theirs.Bytes)
		if size := len(theirs.Bytes); tolerance > 0 && size > 0 && size <= len(ours.Bytes) {
			strays, expected := 0, data.View[float32](ours)
			for i, x := range data.View[float32](theirs) {
				if !(math.Abs(float64(x-expected[i])) <= tolerance) {
					strays++
				}
			}
			same = float64(strays) <= a.strays*float64(size/4)
		}
		require(same, "%s gives another %s than twinsim", name, buffer)
	}
}

// race is one piece of work, for twinsim and its peers.
type race struct {
	work, model string
	options     sim.Options
	// steps is how many come before the answers are compared.
	steps int
	agreement
	unit  unit
	peers []peer
	// ours, if set, replaces plain stepping. If restarts is set, each sample is so many steps from the start.
	ours     func(*sim.Run) contender
	restarts int
}

func (s *session) race(r race) {
	s.work(func() {
		s.share(r.options.Load)
		run := s.openChecked(r.model, r.options, r.steps)
		contenders, entered := []contender{s.stepping(run)}, []peer{}
		if r.ours != nil {
			contenders[0] = r.ours(run)
		}
		for _, p := range r.peers {
			c := s.start(p, r.steps)
			if c == nil {
				continue
			}
			c.secondsFor(0)
			s.agree(run, p.name, r.agreement)
			sample := s.perStep(map[bool]int{false: 1, true: 200}[s.Backend == sim.GPU && r.steps > 20], c.secondsFor)
			if r.restarts > 0 {
				sample = func() float64 { return c.secondsFor(r.restarts) / float64(r.restarts) }
			}
			contenders, entered = append(contenders, sample), append(entered, p)
		}
		if r.restarts > 0 {
			contenders[0] = func() float64 {
				check(run.Reset(s.ctx))
				return s.secondsFor(run, r.restarts) / float64(r.restarts)
			}
		}
		figures := s.alternate(contenders...)
		if len(entered) == 0 {
			s.record(r.work, r.unit, figures[0])
		}
		for i, p := range entered {
			s.compare(r.work, r.unit, figures[0], p.name, figures[1+i], p.goal)
		}
	})
}
