package sim

import (
	"context"
	"fmt"

	"github.com/twinsim/twinsim/wgsl/program"
)

// faultFinder gives what notes the first fault in the Screen stage's buffer.
func (r *Run) faultFinder() func(int, []uint32) error {
	if r.screener == nil { // made once, so that stepping allocates nothing
		r.screener = func(_ int, faults []uint32) error {
			for buffer, fault := range faults {
				if fault != 0 && r.fault[1] == 0 {
					r.fault = [2]uint32{uint32(buffer), fault}
				}
			}
			return nil
		}
	}
	r.fault = [2]uint32{}
	return r.screener
}

// screenBatch follows a batch that reached a multiple of screenEvery. If a GPU found a fault on its way,
// the run goes back to its anchor and screens step by step, so as to fail where any backend would.
func (r *Run) screenBatch(ctx context.Context) error {
	if !r.screensItself() || len(r.program.Stages[program.Screen]) == 0 {
		return r.screen(ctx)
	}
	if err := r.backend.Read(ctx, r.program.Faults, r.faultFinder()); err != nil || r.fault[1] == 0 {
		return err
	}
	r.seeksFault, r.backend.base = true, nil
	defer func() { r.seeksFault = false }()
	return r.catchUp(ctx, r.step)
}

// screen fails if the state holds a NaN or an infinity where the model allows none.
func (r *Run) screen(ctx context.Context) error {
	if err := r.inspect(ctx, program.Screen, r.program.Faults, r.faultFinder()); err != nil || r.fault[1] == 0 {
		return err
	}
	b, word, value := r.program.Buffers[r.fault[0]], int(^r.fault[1]), 0.0
	err := r.backend.Read(ctx, b.Buffer, func(offset int, words []uint32) error {
		if word >= offset && word-offset < len(words) {
			value = program.Decode('f', words[word-offset])
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.backend.base = nil // so that a restored run starts without the fault on record
	r.broken = fmt.Errorf("%s is %v at step %d; --backend checked finds where a NaN first appears", b.Element(word), value, r.step)
	return r.broken
}
