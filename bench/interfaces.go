package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"

	"github.com/twinsim/twinsim/sim"
)

// workload is a model at one size.
type workload struct {
	model string
	sized
}

func (w workload) String() string { return fmt.Sprintf("`%s` %s", w.model, w.name) }

func (w workload) settings(prefix string) (words []string) {
	for name, value := range w.params {
		words = append(words, fmt.Sprintf("%s%s=%.0f", prefix, name, value))
	}
	return words
}

func organisms(n int) sized { return sized{count(n), float64(n), params{"population": float64(n)}} }

// command runs a batch through the command line, and shows watch the process while it lasts.
func (s *session) command(w workload, steps int, watch func(process int), flags ...string) (status sim.Status, took float64) {
	var output bytes.Buffer
	command := exec.CommandContext(s.ctx, s.Executable, "run", s.locate(w.model), "--json", fmt.Sprint("--steps=", steps))
	command.Args, command.Stdout, command.Stderr = append(append(command.Args, w.settings("--set=")...), flags...), &output, s.Log
	took = seconds(func() {
		if check(command.Start()); watch != nil {
			watch(command.Process.Pid)
		}
		check(command.Wait())
	})
	check(json.Unmarshal(output.Bytes(), &status))
	return status, took
}

func (s *session) client(w workload, calls string) peer {
	args := []any{s.locate(w.model), s.Backend, calls}
	for _, setting := range w.settings("") {
		args = append(args, setting)
	}
	return peer{name: "the Python client", file: "client.py", args: args}
}

func (s *session) statusOf(client *conversation) (status sim.Status) {
	client.secondsFor(0)
	check(json.Unmarshal(must(os.ReadFile(s.path("status.out"))), &status))
	return status
}

// interfaces times the same steps through each way of asking for them, beside one call from Go.
func (s *session) interfaces() {
	large := []workload{{"grayscott", grid(3000, 2000)}, {"world", organisms(pick[int](s, 0, 2e4, 1e6))}, {"connectome", agents(pick[int](s, 0, 2e4, 3e5))}}
	for _, w := range append([]workload{{"wilderness", agents(100)}}, pick(s, nil, large, large)...) {
		s.work(func() { s.throughEach(w) })
	}
	s.work(func() {
		const n = 4096
		problems := shieldProblems(n)
		s.share(problems)
		w := workload{"shield", sized{count(n), n, params{"n": n, "m": shieldRows, "k": shieldInputs}}}
		if client := s.start(1, s.client(w, "arrays"))[0]; client != nil {
			run := s.openChecked(w.model, sim.Options{Load: problems}, 1)
			require(s.statusOf(client).Hash == must(run.Hash(s.ctx)), "the shield has another hash through Python")
			figures := s.alternate(s.perStep(1, client.secondsFor), s.stepping(run))
			s.compare(w.String()+", Python, float64 arrays in and out", microseconds, figures[0], "Go", figures[1], 0)
		}
	})
}

func (s *session) throughEach(w workload) {
	options := sim.Options{Params: w.params, Resolution: pick(s, sim.Size{Width: 160, Height: 90}, sim.Size{}, sim.Size{})}
	run := s.open(w.model, options)
	steps := run.Stretch(int(pick(s, 0.001, 0.4, 0.3) / s.stepping(run)()))
	fromStart := func() float64 {
		check(run.Reset(s.ctx))
		return s.secondsFor(run, steps) / float64(steps)
	}
	fromStart()
	hash := must(run.Hash(s.ctx))
	against := func(how string, sample contender) {
		figures := s.takeTurns(sample, fromStart)
		s.compare(w.String()+", "+how, microseconds, figures[0], "Go", figures[1], 0)
	}
	against("Go, a step a call", s.perStep(1, func(calls int) float64 {
		return seconds(func() {
			for range calls {
				check(run.Step(s.ctx, 1))
			}
		})
	}))
	against("command line", func() float64 {
		status, _ := s.command(w, steps, nil, "--backend="+s.Backend)
		require(status.Hash == hash, "%v has another hash on the command line", w)
		return status.StepSeconds / float64(steps)
	})
	s.work(func() {
		if client := s.start(steps, s.client(w, "whole"))[0]; client != nil {
			require(s.statusOf(client).Hash == hash, "%v has another hash through Python", w)
			against("Python", func() float64 { return client.secondsFor(steps) / float64(steps) })
			against("Python, a step a call", s.perStep(1, s.start(1, s.client(w, "one"))[0].secondsFor))
		}
	})
	s.work(func() {
		b := s.watch(s.open(w.model, options))
		pause := func() { b.request(http.MethodPost, "api/pace", `{"paused": true}`) }
		against("HUD at full speed", func() float64 {
			defer pause()
			b.request(http.MethodPost, "api/pace", `{"paused": false, "speed": 1000000}`)
			b.fetchFrames(3)
			before := b.step
			return b.fetchFrames(pick(s, 2, 8, 8)) / float64(b.step-before)
		})
		check(run.Reset(s.ctx))
		var watched string
		check(b.live.Do(s.ctx, func(ctx context.Context) (err error) {
			if err = run.Step(ctx, b.live.Steps()); err == nil {
				watched, err = b.live.Hash(ctx)
			}
			return err
		}))
		require(watched == must(run.Hash(s.ctx)), "%v has another hash in the HUD", w)
	})
}
