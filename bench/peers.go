package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/sim"
)

// peer is a program in peers/, which speaks as peer.h says.
type peer struct {
	name, file string
	args       []any
	// goal is how many times as fast as the peer twinsim should be, or 0.
	goal float64
	// stride is a number of steps that suits it.
	stride int
}

// plain is a peer that either compiler builds.
func (s *session) plain(file string, goal float64, args ...any) peer {
	return peer{map[string]string{sim.CPU: "gcc OpenMP", sim.GPU: "CUDA"}[s.Backend], file, args, goal, 1}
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

// build gives the command that runs a peer's file. The first compiles all the backend's peers, side by side.
func (s *session) build(file string) ([]string, error) {
	if filepath.Ext(file) == ".py" {
		return []string{s.Python, s.path("peers", file)}, nil
	}
	compiler := strings.Fields(map[string]string{
		sim.CPU: "g++ -std=c++17 -O3 -march=native -ffast-math -fopenmp",
		sim.GPU: "nvcc -x cu -std=c++17 -O3 -arch=native --extended-lambda --default-stream per-thread",
	}[s.Backend])
	sources, binaryOf := must(fs.Glob(files, "peers/*.c[pu]*")), func(source string) string { return s.path(source + "." + s.Backend) }
	if s.built[s.Backend] == nil {
		s.built[s.Backend] = make([]error, len(sources))
		check(machine.Each(len(sources), func(i int) error {
			if s.Backend == sim.CPU && filepath.Ext(sources[i]) == ".cu" {
				return nil
			}
			output, err := exec.CommandContext(s.ctx, compiler[0], slices.Concat(compiler[1:], []string{"-o", binaryOf(sources[i]), s.path(sources[i])})...).CombinedOutput()
			if s.built[s.Backend][i] = err; len(output) > 0 && err != nil {
				s.built[s.Backend][i] = errors.New(lastLine(output))
			}
			return nil
		}))
	}
	return []string{binaryOf("peers/" + file)}, s.built[s.Backend][slices.Index(sources, "peers/"+file)]
}

// start has peers take their first steps, side by side. One that cannot is nil, with a line in the log.
func (s *session) start(steps int, peers ...peer) []*conversation {
	started, failures := make([]*conversation, len(peers)), make([]error, len(peers))
	for i, p := range peers {
		started[i], failures[i] = s.launch(p)
	}
	var group sync.WaitGroup
	for i, c := range started {
		if failures[i] == nil {
			s.cleanups = append(s.cleanups, c.end)
			group.Go(func() { _, failures[i] = c.ask(steps) })
		}
	}
	group.Wait()
	for i, err := range failures {
		if check(s.ctx.Err()); err != nil {
			fmt.Fprintf(s.Log, "%s is left out: %v\n", peers[i].name, err)
			started[i] = nil
		}
	}
	return started
}

func (s *session) launch(p peer) (*conversation, error) {
	command, err := s.build(p.file)
	if err != nil {
		return nil, err
	}
	for _, arg := range p.args {
		command = append(command, fmt.Sprint(arg))
	}
	c := &conversation{process: exec.CommandContext(s.ctx, command[0], command[1:]...)}
	c.process.Dir, c.process.Stderr, c.process.Env = s.folder, &c.errors, append(os.Environ(), "TWINSIM="+s.Executable)
	c.requests, c.replies = must(c.process.StdinPipe()), bufio.NewReader(must(c.process.StdoutPipe()))
	return c, c.process.Start()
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
