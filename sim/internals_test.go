package sim

import (
	"errors"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLateReorderedAndFailedResults(t *testing.T) {
	var l ledger
	first, second, third := l.issue(), l.issue(), l.issue()
	assert.True(t, l.settle(second, ticket{}, nil))
	assert.False(t, l.settle(first, second, nil), "reordered")
	assert.False(t, l.settle(third, second, errors.New("lost")), "failed")
	late := l.issue()
	l.newGeneration()
	assert.False(t, l.settle(late, second, nil), "late")
	assert.False(t, l.settle(late, second, errors.New("lost")), "a late failure is no failure of this generation")
	assert.Equal(t, Tally{Generation: 1, Accepted: 1, Stale: 3, Failed: 1}, l.tally())
}

func TestOneFrameIsInFlightAndOnlyTheLatestIsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l ledger
		outcomes := make(chan error)
		f := &frames{ledger: &l, encode: func(*image.RGBA, bool) ([]byte, error) { return []byte{1}, <-outcomes }}
		offer := func(steps ...int) {
			for _, step := range steps {
				f.offer(&drawnFrame{l.issue(), step, nil, false})
			}
		}
		offer(1, 2, 3, 4)
		outcomes <- nil
		picture, err := f.after(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, 1, picture.Step)

		l.newGeneration() // a reset, while frame 4 is in flight
		offer(0)
		outcomes <- nil
		outcomes <- errors.New("no memory")
		offer(5)
		outcomes <- nil
		picture, err = f.after(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, 5, picture.Step)
		assert.Equal(t, Tally{Generation: 1, Accepted: 2, Stale: 3, Failed: 1}, l.tally())
	})
}

func TestTheSelectorWantsAClearGain(t *testing.T) {
	gpu := Candidate{Compute: Timing{Median: 1e-4}, Upload: Timing{Median: 0.2}, Download: Timing{Median: 0.2}, RoundTrip: Timing{Median: 1e-3}, Frame: Timing{Median: 5e-3}}
	for name, c := range map[string]struct {
		outlook
		want string
	}{
		"a long run":              {outlook{cpuStep: 1e-2, done: 1e4, ahead: 1e4}, "move"},
		"one just begun":          {outlook{cpuStep: 1e-2, done: 100, ahead: 1e4}, "restart"},
		"one nearly done":         {outlook{cpuStep: 1e-2, done: 1e4, ahead: 30}, "stay"},
		"a slight gain":           {outlook{cpuStep: 1.1e-4, ahead: 1e7}, "stay"},
		"state read at each step": {outlook{cpuStep: 1e-2, ahead: 1e4, perStep: traffic{downloaded: 1}}, "stay"},
		"a call for each step":    {outlook{cpuStep: 1e-3, ahead: 1e4, perStep: traffic{calls: 1}}, "stay"},
		"frames that cost more to fetch than to draw": {outlook{cpuStep: 1e-3, cpuFrame: 1e-3, framesPerStep: 1, ahead: 1e4}, "stay"},
		"frames that are slow to draw":                {outlook{cpuStep: 1e-5, cpuFrame: 0.1, framesPerStep: 0.5, done: 1e5, ahead: 1e4, shortestStep: 1.0 / 60}, "move"},
		"a live run that is fast":                     {outlook{cpuStep: 1e-2, ahead: 1e4, shortestStep: 1.0 / 60}, "stay"},
	} {
		c.gpu = gpu
		cost, got := c.forecast(), "stay"
		if clearGain(cost.stay, min(cost.move, cost.restart)) {
			got = map[bool]string{false: "move", true: "restart"}[cost.restart < cost.move]
		}
		assert.Equal(t, c.want, got, name)
	}
}

// MoveToGPU lets tests act as the selector does when a GPU is faster, which no software adapter is.
func (r *Run) MoveToGPU(t *testing.T, restart bool) {
	r.stopProbe()
	f := r.gpuRequest().probe(t.Context(), r.probeStart())
	require.NoError(t, f.err)
	require.NoError(t, r.choose(t.Context(), f, forecast{stay: 100, move: 2, restart: map[bool]float64{false: 3, true: 1}[restart]}))
}

// RaceGPU has a GPU's finding arrive in the middle of the next batch.
func (r *Run) RaceGPU(t *testing.T) {
	r.stopProbe()
	f := r.gpuRequest().probe(t.Context(), r.probeStart())
	require.NoError(t, f.err)
	f.setUp = 0
	r.describe(GPU, func(c *Candidate) { c.Compute, c.Download, c.RoundTrip = Timing{}, Timing{}, Timing{} })
	found := make(chan finding, 1)
	r.selector, r.pace = selector{found: found, cancel: func() {}}, 0
	time.AfterFunc(20*time.Millisecond, func() { found <- f })
}
