package sim

import (
	"context"
	"image"
	"time"
)

// Live steps a run by the clock, and shares it between goroutines. Watching changes none of its results.
type Live struct {
	*Run
	// Paused and Failure are for the functions given to Do.
	Paused bool
	// Failure is why the run paused itself.
	Failure error

	commands chan func(context.Context)
	ended    chan struct{}
	frames   frames
	// drawn is the step and generation of the last frame.
	drawn [2]int
}

// NewLive takes over a run. encode turns frames into pictures, on a goroutine of its own.
func NewLive(r *Run, encode func(*image.RGBA) ([]byte, error)) *Live {
	return &Live{Run: r, commands: make(chan func(context.Context)), ended: make(chan struct{}), frames: frames{ledger: &r.ledger, encode: encode}}
}

// Play runs until ctx is done, at the model's rate or as near to it as the backend can. It calls between after each turn.
func (l *Live) Play(ctx context.Context, between func(context.Context) error) error {
	const turnsPerSecond = 60
	defer close(l.ended)
	ticker := time.NewTicker(time.Second / turnsPerSecond)
	defer ticker.Stop()
	for owed, last := 0.0, time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case command := <-l.commands:
			command(ctx)
		case now := <-ticker.C:
			// A run that falls behind takes one batch a turn, and does not try to catch up.
			owed, last = min(owed+now.Sub(last).Seconds()*l.model.Rate, float64(max(l.pace, 1))+1), now
			if !l.Paused {
				l.fail(l.Step(ctx, int(owed)))
			}
			owed -= float64(int(owed))
			l.draw(ctx)
			if err := between(ctx); err != nil && ctx.Err() == nil {
				return err
			}
		}
	}
}

func (l *Live) fail(err error) {
	if err != nil {
		l.Paused, l.Failure = true, err
	}
}

func (l *Live) draw(ctx context.Context) {
	now := [2]int{l.step, l.tally().Generation}
	if l.program.Canvas < 0 || l.broken != nil || now == l.drawn || !l.frames.isWanted() {
		return
	}
	frame, err := l.Frame(context.WithoutCancel(ctx)) // a GPU that is stopped in the middle takes the state with it
	if l.fail(err); err == nil {
		l.drawn = now
		l.frames.offer(&drawnFrame{l.issue(), l.step, frame})
	}
}

// Do runs a function between two turns. ctx limits only the wait for its turn.
func (l *Live) Do(ctx context.Context, do func(ctx context.Context) error) error {
	done := make(chan error, 1)
	select {
	case l.commands <- func(ctx context.Context) { done <- do(ctx) }:
		return <-done
	case <-l.ended:
		return context.Canceled
	case <-ctx.Done():
		return ctx.Err()
	}
}

// PictureAfter waits for a picture other than the one with a given number. Frames are drawn only for those who ask.
func (l *Live) PictureAfter(ctx context.Context, number int) (Picture, error) {
	return l.frames.after(ctx, number)
}
