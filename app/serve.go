package app

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/model"
)

// ProtocolVersion is in every reply. docs/python.md describes the protocol.
const ProtocolVersion = 1

// request is done in the order of its fields. An array follows it for each name in Load and then in Write.
type request struct {
	Load       []string           `json:"load"`
	Reset      bool               `json:"reset"`
	Set        map[string]float64 `json:"set"`
	Write      []string           `json:"write"`
	Steps      int                `json:"steps"`
	Checkpoint string             `json:"checkpoint"`
	Out        string             `json:"out"`
	Overwrite  bool               `json:"overwrite"`
	Observe    bool               `json:"observe"`
	Status     bool               `json:"status"`
	Read       []string           `json:"read"`
}

// reply is followed by an array for each name in Read, unless it has an error.
type reply struct {
	Protocol int    `json:"protocol"`
	Step     int    `json:"step"`
	Error    string `json:"error,omitempty"`
	// Exit is the status with which the command line would have reported the error.
	Exit int `json:"exit,omitempty"`
	// Observables are text, as JSON has no NaN.
	Observables map[string]string `json:"observables,omitempty"`
	Status      *sim.Status       `json:"status,omitempty"`
}

// ExitStatus is 2 for bad input, 3 for a backend that is not available, and otherwise 1.
func ExitStatus(err error) int {
	if _, bad := errors.AsType[sim.InputError](err); bad {
		return 2
	}
	if _, missing := errors.AsType[sim.UnavailableError](err); missing {
		return 3
	}
	return 1
}

// Server lets another program drive one run through a pair of pipes. The run is opened by the first request.
type Server struct {
	Model *model.Model
	// Resume stands in for Model.
	Resume  *sim.Checkpoint
	Options sim.Options

	run *sim.Run
	in  *bufio.Reader
}

// Serve answers requests until the input ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer func() {
		if s.run != nil {
			s.run.Close()
		}
	}()
	s.in = bufio.NewReader(in)
	for replies := bufio.NewWriter(out); ; {
		if _, err := s.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
		q, arrays, refusal, err := s.receive()
		if err != nil {
			return sim.BadInput(fmt.Errorf("reading a request: %w", err))
		}
		answer := reply{Protocol: ProtocolVersion}
		if refusal == nil {
			arrays, refusal = s.answer(ctx, q, arrays, &answer)
		}
		if refusal != nil {
			answer.Error, answer.Exit, arrays = refusal.Error(), ExitStatus(refusal), nil
		}
		if s.run != nil {
			answer.Step = s.run.Steps()
		}
		if err := send(replies, answer, arrays); err != nil {
			return err
		}
	}
}

// frame reads a length, and lets use read that many bytes. Whatever use leaves is skipped.
func (s *Server) frame(use func(*io.LimitedReader)) error {
	var length uint64
	if err := binary.Read(s.in, binary.LittleEndian, &length); err != nil {
		return err
	}
	frame := &io.LimitedReader{R: s.in, N: int64(min(length, math.MaxInt64))}
	use(frame)
	if _, err := io.Copy(io.Discard, frame); err != nil || frame.N == 0 {
		return err
	}
	return io.ErrUnexpectedEOF
}

// receive gives a refusal for a request that is bad, and an error for one after which no other can be found.
func (s *Server) receive() (q request, arrays []data.Array, refusal, err error) {
	const longestRequest = 1 << 20
	var malformed error
	err = s.frame(func(frame *io.LimitedReader) {
		decoder := json.NewDecoder(io.LimitReader(frame, longestRequest))
		decoder.DisallowUnknownFields()
		malformed = decoder.Decode(&q)
	})
	for _, name := range append(q.Load, q.Write...) {
		if err == nil && malformed == nil {
			err = s.frame(func(frame *io.LimitedReader) {
				array, bad := data.ReadNPY(frame, frame.N)
				if arrays = append(arrays, array); bad != nil {
					refusal = sim.BadInput(fmt.Errorf("the array for %s: %w", name, bad))
				}
			})
		}
	}
	return q, arrays, refusal, errors.Join(malformed, err)
}

// send leaves errors to Flush.
func send(out *bufio.Writer, answer reply, arrays []data.Array) error {
	frame := func(parts ...[]byte) {
		length := 0
		for _, part := range parts {
			length += len(part)
		}
		for _, part := range append([][]byte{binary.LittleEndian.AppendUint64(nil, uint64(length))}, parts...) {
			_, _ = out.Write(part)
		}
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	frame(text)
	for _, array := range arrays {
		frame(array.Header(), array.Bytes)
	}
	return out.Flush()
}

func named(names []string, arrays []data.Array) map[string]data.Array {
	byName := map[string]data.Array{}
	for i, name := range names {
		byName[name] = arrays[i]
	}
	return byName
}

func (s *Server) open(ctx context.Context, loads map[string]data.Array) (err error) {
	switch {
	case len(loads) > 0 && (s.run != nil || s.Resume != nil):
		return sim.BadInput(errors.New("only the first request of a new run may load arrays"))
	case s.run != nil:
	case s.Resume != nil:
		s.run, err = sim.Resume(ctx, s.Resume, s.Options)
	default:
		options := s.Options
		maps.Copy(loads, options.Load)
		options.Load = loads
		if s.run, err = sim.Open(ctx, s.Model, options); err == nil {
			s.Options = options
		}
	}
	return err
}

func (s *Server) answer(ctx context.Context, q request, arrays []data.Array, answer *reply) (read []data.Array, err error) {
	do := func(wanted bool, action func() error) {
		if wanted && err == nil {
			err = action()
		}
	}
	err = s.open(ctx, named(q.Load, arrays))
	do(q.Reset, func() error { return s.run.Reset(ctx) })
	do(q.Set != nil, func() error { return s.run.Set(ctx, q.Set) })
	do(len(q.Write) > 0, func() error { return s.run.Write(ctx, named(q.Write, arrays[len(q.Load):])) })
	do(q.Steps != 0, func() error { return s.run.Step(ctx, q.Steps) })
	do(q.Checkpoint != "", func() error { return s.checkpoint(ctx, q.Checkpoint) })
	do(q.Out != "", func() error { return Save(ctx, s.run, s.Options.Load, q.Out, q.Overwrite) })
	do(q.Observe, func() error {
		values, err := s.run.Observe(ctx)
		answer.Observables = map[string]string{}
		for name, value := range values {
			answer.Observables[name] = fmt.Sprint(float64(value))
		}
		return err
	})
	do(q.Status, func() error {
		status, err := s.run.Status(ctx)
		answer.Status, status.Recipe = &status, nil
		return err
	})
	for _, name := range q.Read {
		do(true, func() error {
			array, err := s.run.Read(ctx, name)
			read = append(read, array)
			return err
		})
	}
	return read, err
}

// checkpoint replaces no file but an earlier checkpoint of this run.
func (s *Server) checkpoint(ctx context.Context, name string) error {
	if exists(name) {
		earlier, err := sim.ReadCheckpoint(name)
		if err == nil {
			err = earlier.CheckOwner(s.run.Recipe())
		}
		if err != nil {
			return err
		}
	}
	return s.run.SaveCheckpoint(ctx, name)
}
