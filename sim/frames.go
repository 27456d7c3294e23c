package sim

import (
	"context"
	"image"
	"sync"
)

// Picture is an encoded frame.
type Picture struct {
	// Number rises with each picture.
	Number, Step int
	Bytes        []byte
}

// Encoder turns a frame into a picture, and keeps nothing of it. A still one is likely to be looked at for a while.
type Encoder func(frame *image.RGBA, still bool) ([]byte, error)

type drawnFrame struct {
	ticket ticket
	step   int
	image  *image.RGBA
	still  bool
}

// frames encodes frames beside the run. At most one is in flight, and one, the latest, is queued.
type frames struct {
	ledger *ledger
	encode Encoder

	mutex    sync.Mutex
	inFlight bool
	queued   *drawnFrame
	shown    ticket
	latest   Picture
	encoding sync.WaitGroup
	// wanted is how many more frames may be drawn before someone asks again; arrived is closed when one comes.
	wanted  int
	arrived chan struct{}
}

func (f *frames) isWanted() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.wanted > 0 && f.queued == nil
}

// Queue is how many frames are being encoded or wait for that: at most two.
func (f *frames) Queue() (count int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return map[bool]int{true: 1}[f.inFlight] + map[bool]int{true: 1}[f.queued != nil]
}

func (f *frames) offer(frame *drawnFrame) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.wanted = max(f.wanted-1, 0); !f.inFlight {
		f.inFlight = true
		f.encoding.Go(func() { f.work(frame) })
		return
	}
	if f.queued != nil {
		f.ledger.settle(f.queued.ticket, frame.ticket, nil)
	}
	f.queued = frame
}

func (f *frames) work(frame *drawnFrame) {
	for frame != nil {
		bytes, err := f.encode(frame.image, frame.still)
		Recycle(frame.image)
		f.mutex.Lock()
		if f.ledger.settle(frame.ticket, f.shown, err) {
			f.shown, f.latest = frame.ticket, Picture{f.latest.Number + 1, frame.step, bytes}
		}
		if f.arrived != nil {
			close(f.arrived)
		}
		frame, f.queued, f.arrived = f.queued, nil, nil
		f.inFlight = frame != nil
		f.mutex.Unlock()
	}
}

// after waits for a picture of this generation other than the one with a given number.
func (f *frames) after(ctx context.Context, number int) (Picture, error) {
	for {
		f.mutex.Lock()
		if f.arrived == nil {
			f.arrived = make(chan struct{})
		}
		latest, arrived := f.latest, f.arrived
		fresh := latest.Number != number && latest.Bytes != nil && f.shown.generation == f.ledger.tally().Generation
		f.wanted = 2 // so that one is drawn while another is encoded
		if f.mutex.Unlock(); fresh {
			return latest, nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return Picture{}, ctx.Err()
		}
	}
}
