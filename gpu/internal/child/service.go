// Package child keeps the GPU in a process of its own: the running executable, entered again.
// Calls cross its standard input and output, and bulk data crosses a window of shared memory.
package child

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/rpc"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/edsrzf/mmap-go"

	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/internal/machine"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

// windowVariable marks a process as the child, and names its window.
const windowVariable = "TWINSIM_GPU_WINDOW"

const (
	// WindowBytes is the most that one call reads or writes.
	WindowBytes = 16 << 20
	// MaxRounds is the most in one Run.
	MaxRounds = 2048
	// MaxTimed is the most dispatches that one Run times.
	MaxTimed = 1024
	// uniformSpacing suits every adapter's alignment.
	uniformSpacing = 256
)

func init() {
	name := os.Getenv(windowVariable)
	if name == "" {
		return
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // the parent may still want a checkpoint
	server := rpc.NewServer()
	window, err := openWindow(name)
	if err == nil {
		err = server.Register(&Service{window: window, releases: map[int]func(){}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	server.ServeConn(pipes{lifeline{os.Stdin}, claimStdout()})
	os.Exit(0)
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

// lifeline ends the process when the parent has gone, even in the middle of a call.
type lifeline struct{ io.Reader }

func (l lifeline) Read(into []byte) (int, error) {
	n, err := l.Reader.Read(into)
	if err != nil {
		os.Exit(0)
	}
	return n, err
}

// Service is what the child does. The parent makes one call at a time, apart from Ping.
// Whatever a call makes has a number, by which it is released.
type Service struct {
	window           mmap.MMap
	adapters         []webgpu.Adapter
	device           *webgpu.Device
	uniform, staging webgpu.Buffer
	fault, stamp     webgpu.Buffer
	pipelines        map[int]compiled
	dispatches       map[int]webgpu.Dispatch
	timer            *webgpu.Timer
	releases         map[int]func()
	made             int
}

// Nothing is the argument or result of a call that has none.
type Nothing = bool

// Ping shows that the process is alive.
func (s *Service) Ping(Nothing, *Nothing) error { return nil }

// Load loads wgpu-native and lists its adapters.
func (s *Service) Load(library string, adapters *[]webgpu.Adapter) error {
	if err := webgpu.Load(library); err != nil {
		return err
	}
	s.adapters = webgpu.Adapters()
	*adapters = s.adapters
	return nil
}

// Open opens an adapter.
func (s *Service) Open(adapter int, _ *Nothing) (err error) {
	s.pipelines, s.dispatches = map[int]compiled{}, map[int]webgpu.Dispatch{}
	if s.device, err = s.adapters[adapter].Open(); err != nil {
		return err
	}
	if s.uniform, err = s.device.NewBuffer(MaxRounds*uniformSpacing, webgpu.Uniform|webgpu.Storage); err != nil {
		return err
	}
	if s.staging, err = s.device.NewBuffer(WindowBytes+4, webgpu.Staging); err != nil {
		return err
	}
	if s.stamp, err = s.device.NewBuffer(4, webgpu.Storage); err != nil {
		return err
	}
	s.fault, err = s.device.NewBuffer(4, webgpu.Storage)
	return err
}

// Allocation is a buffer with its number.
type Allocation struct {
	Buffer webgpu.Buffer
	ID     int
}

// Allocate makes a buffer of zeros.
func (s *Service) Allocate(bytes int64, made *Allocation) error {
	buffer, err := s.device.NewBuffer(bytes, webgpu.Storage)
	if err != nil {
		return err
	}
	s.made++
	*made, s.releases[s.made] = Allocation{buffer, s.made}, buffer.Release
	return s.Clear([]webgpu.Buffer{buffer}, nil) // now, rather than inside the first step
}

// Round is so many dispatches that take some steps, from a first one on.
type Round struct {
	Dispatches  int
	Step, Steps uint32
}

// Submission is dispatches in order, round by round.
type Submission struct {
	Seed       uint32
	Dispatches []int
	Rounds     []Round
	CanFault   bool
	// Timed is how many of the first dispatches to time.
	Timed int
}

// Outcome is the fault that a submission's shaders reported, and the times that were asked for.
type Outcome struct {
	Fault   uint32
	Seconds []float64
}

// Run runs a submission to its end.
func (s *Service) Run(submission Submission, outcome *Outcome) (err error) {
	uniforms := make([]uint32, len(submission.Rounds)*uniformSpacing/4)
	dispatches := make([]webgpu.Dispatch, 0, len(submission.Dispatches))
	for i, round := range submission.Rounds {
		words := exact.Uniform(submission.Seed, round.Step, round.Steps)
		copy(uniforms[i*uniformSpacing/4:], words[:])
		for _, id := range submission.Dispatches[len(dispatches):][:round.Dispatches] {
			dispatch := s.dispatches[id]
			dispatch.Offset = uint32(i * uniformSpacing)
			dispatches = append(dispatches, dispatch)
		}
	}
	s.device.Write(s.uniform, 0, program.AsBytes(uniforms))
	if submission.Timed > 0 {
		if outcome.Seconds, err = s.time(dispatches[:submission.Timed]); err != nil {
			return err
		}
		dispatches = dispatches[submission.Timed:]
	}
	// The device works on each piece while the next is recorded. Pieces grow, since each costs a submission.
	for piece := 16; len(dispatches) > 2*piece; dispatches, piece = dispatches[piece:], min(2*piece, 256) {
		if err := s.device.Start(func(e webgpu.Encoder) { e.Compute(dispatches[:piece]) }); err != nil {
			return err
		}
	}
	if !submission.CanFault {
		return s.device.Submit(func(e webgpu.Encoder) { e.Compute(dispatches) })
	}
	err = s.readBack(4, func(e webgpu.Encoder) {
		e.Compute(dispatches)
		e.Copy(s.fault, 0, s.staging, 0, 4)
		e.Clear(s.fault)
	})
	outcome.Fault = program.AsWords(s.window)[0]
	return err
}

func (s *Service) time(dispatches []webgpu.Dispatch) (seconds []float64, err error) {
	if s.timer == nil {
		if s.timer, err = s.device.NewTimer(MaxTimed); err != nil {
			return nil, err
		}
	}
	err = s.readBack(webgpu.TimingBytes*len(dispatches), func(e webgpu.Encoder) { s.timer.Compute(e, dispatches, s.staging) })
	return s.timer.Seconds(s.window[:webgpu.TimingBytes*len(dispatches)]), err
}

// readBack submits commands that fill the start of the staging buffer, and copies that to the window.
// A lost device may still map a buffer, so the last command copies a fresh stamp, which must arrive too.
func (s *Service) readBack(bytes int, record func(webgpu.Encoder)) error {
	s.made++
	stamp := binary.LittleEndian.AppendUint32(nil, uint32(s.made))
	s.device.Write(s.stamp, 0, stamp)
	err := s.device.Submit(func(e webgpu.Encoder) {
		record(e)
		e.Copy(s.stamp, 0, s.staging, bytes, len(stamp))
	})
	if err != nil {
		return err
	}
	return s.device.Read(s.staging, bytes+len(stamp), func(mapped []byte) error {
		if !slices.Equal(mapped[bytes:], stamp) {
			return errors.New("the device was lost: it did not do the work that it was given")
		}
		machine.Copy(s.window, mapped[:bytes])
		return nil
	})
}

// Stretch is part of a buffer, to or from the start of the window.
type Stretch struct {
	Buffer webgpu.Buffer
	Offset int64
	Bytes  int
}

// Write copies from the window.
func (s *Service) Write(to Stretch, _ *Nothing) error {
	s.device.Write(to.Buffer, to.Offset, s.window[:to.Bytes])
	return s.device.Submit(func(webgpu.Encoder) {})
}

// Read copies to the window.
func (s *Service) Read(from Stretch, _ *Nothing) error {
	return s.readBack(from.Bytes, func(e webgpu.Encoder) { e.Copy(from.Buffer, from.Offset, s.staging, 0, from.Bytes) })
}

// Clear fills buffers with zeros.
func (s *Service) Clear(buffers []webgpu.Buffer, _ *Nothing) error {
	return s.device.Submit(func(e webgpu.Encoder) {
		for _, buffer := range buffers {
			e.Clear(buffer)
		}
	})
}

// Release frees things by their numbers.
func (s *Service) Release(ids []int, _ *Nothing) error {
	for _, id := range ids {
		s.releases[id]()
		delete(s.releases, id)
	}
	return nil
}
