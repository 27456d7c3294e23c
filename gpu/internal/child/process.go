package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"
)

// Process is the parent's end of a child. Its crash or hang makes every later call fail.
type Process struct {
	// Silence is how long the child may leave a ping unanswered.
	Silence time.Duration

	command *exec.Cmd
	client  *rpc.Client
	stderr  tail
	exited  chan struct{}
	// alive ends with the reason why the child was killed.
	alive context.Context
	kill  context.CancelCauseFunc

	turn   sync.Mutex
	window mmap.MMap
}

// LostError is the crash or hang of a child.
type LostError string

func (e LostError) Error() string { return string(e) }

func lost(format string, args ...any) error {
	return LostError(strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(more []byte) (int, error) {
	const kept = 4096
	t.text = append(t.text, more...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(more), nil
}

// Start starts a child.
func Start() (_ *Process, err error) {
	executable, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	p := &Process{Silence: 5 * time.Second, exited: make(chan struct{})}
	p.alive, p.kill = context.WithCancelCause(context.Background())
	p.command = exec.CommandContext(p.alive, executable)
	p.command.Args[0], p.command.Stderr, p.command.WaitDelay = "twinsim-gpu", &p.stderr, time.Second
	file, name, cleanUp, err := newWindow(p.command)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p.command.Env = append(os.Environ(), windowVariable+"="+name)
	if err = p.launch(file); err != nil {
		cleanUp()
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // ProcessState tells how it ended
		close(p.exited)
		p.turn.Lock()
		defer p.turn.Unlock()
		_ = p.window.Unmap()
		cleanUp()
	}()
	return p, nil
}

func (p *Process) launch(window *os.File) (err error) {
	var ends pipes
	if ends.WriteCloser, err = p.command.StdinPipe(); err != nil {
		return err
	}
	if ends.Reader, err = p.command.StdoutPipe(); err != nil {
		return err
	}
	if err = window.Truncate(WindowBytes); err != nil {
		return err
	}
	if p.window, err = mmap.Map(window, mmap.RDWR, 0); err != nil {
		return err
	}
	if err = p.command.Start(); err != nil {
		return errors.Join(err, p.window.Unmap())
	}
	p.client = rpc.NewClient(ends)
	return nil
}

// ID is the child's process number.
func (p *Process) ID() int { return p.command.Process.Pid }

// Close kills the child, and does not wait for its driver to let go.
func (p *Process) Close() { p.kill(errors.New("the GPU was closed")) }

// Call makes one call of the Service, and kills a child that takes longer than the limit.
func (p *Process) Call(ctx context.Context, limit time.Duration, method string, request, reply any) error {
	return p.WithWindow(func(_ []byte, call Caller) error { return call(ctx, limit, method, request, reply) })
}

// Caller makes calls while the window is held.
type Caller func(ctx context.Context, limit time.Duration, method string, request, reply any) error

// WithWindow gives use the window, and the child, to itself.
func (p *Process) WithWindow(use func(window []byte, call Caller) error) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.window == nil {
		return p.obituary()
	}
	return use(p.window, p.call)
}

// send does not block, as writing to a child that has stopped could.
func (p *Process) send(method string, request, reply any) chan *rpc.Call {
	done := make(chan *rpc.Call, 1)
	go p.client.Go("Service."+method, request, reply, done)
	return done
}

// call counts ticks rather than reading the clock, so that a machine that was asleep sees no hang.
func (p *Process) call(ctx context.Context, limit time.Duration, method string, request, reply any) error {
	const tick, grace = 100 * time.Millisecond, 300 * time.Millisecond
	if err := ctx.Err(); err != nil {
		return err
	}
	ticker, done := time.NewTicker(tick), p.send(method, request, reply)
	defer ticker.Stop()
	var pong chan *rpc.Call
	for waited, silent, abandoned := time.Duration(0), time.Duration(0), time.Duration(0); ; {
		select {
		case call := <-done:
			if refusal, ok := errors.AsType[rpc.ServerError](call.Error); ok {
				return errors.New(oneLine(string(refusal)))
			} else if call.Error != nil {
				return p.obituary()
			}
			return nil
		case <-p.alive.Done():
			return cmp.Or(ctx.Err(), context.Cause(p.alive))
		case <-pong:
			pong, silent = nil, 0
		case <-ticker.C:
			if waited, silent = waited+tick, silent+tick; ctx.Err() != nil {
				abandoned += tick
			}
			switch {
			case abandoned > grace:
				p.kill(errors.New("the GPU was stopped in the middle of its work"))
			case silent > p.Silence:
				p.kill(lost("the GPU process hung: it did not answer for %v", p.Silence))
			case waited > limit:
				p.kill(lost("the GPU hung: it did not finish in %v", limit))
			case pong == nil:
				pong = p.send("Ping", true, nil)
			}
		}
	}
}

var noise = regexp.MustCompile(`(?m)^.*(XDG_RUNTIME_DIR|RUST_BACKTRACE).*$`)

func oneLine(text string) string {
	const longest = 400
	line := []rune(strings.Join(strings.Fields(noise.ReplaceAllString(text, "")), " "))
	return string(line[:min(len(line), longest)])
}

// obituary says why a child that no longer answers has ended.
func (p *Process) obituary() error {
	select {
	case <-p.exited:
		p.kill(lost("the GPU process ended (%v) %s", p.command.ProcessState, oneLine(string(p.stderr.text))))
	case <-p.alive.Done():
	case <-time.After(5 * time.Second):
		p.kill(lost("the GPU process broke off its connection"))
	}
	return context.Cause(p.alive)
}
