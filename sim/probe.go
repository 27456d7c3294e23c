package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

// gpuRequest is what opening a GPU needs of a run. It may be used beside the run, on another goroutine.
type gpuRequest struct {
	*books
	options  Options
	recipe   Recipe
	loaded   program.Contents
	model    *model.Model
	settings model.Settings
	program  *program.Program
	// hardwareOnly stops at a software adapter.
	hardwareOnly bool
}

func (r *Run) gpuRequest() gpuRequest {
	return gpuRequest{books: &r.books, options: r.options, recipe: r.recipe, loaded: r.loaded, model: r.model, settings: r.recipe.settings(r.params), program: r.program}
}

var errSoftware = errors.New("the only adapter is software, which auto never picks")

// openPatiently tries again if the GPU process dies while it starts.
func (q gpuRequest) openPatiently(ctx context.Context) (b *backend, err error) {
	for range mostAttempts {
		if b, err = q.open(ctx); !gpu.Lost(err) {
			break
		}
	}
	return b, err
}

// open finds a GPU, checks its parity and loads the program.
func (q gpuRequest) open(ctx context.Context) (_ *backend, err error) {
	defer func() {
		if ctx.Err() == nil {
			q.describe(GPU, func(c *Candidate) { c.Note = noteOf(err) })
		}
	}()
	connection, err := gpu.Connect(ctx, q.options.Adapter)
	if err != nil {
		return nil, err
	}
	q.describe(GPU, func(c *Candidate) {
		c.State, c.Adapter, c.Software = max(c.State, Detected), connection.Name, connection.Software()
		c.Driver, c.Process = connection.Driver+", "+connection.API, connection.ProcessID()
	})
	defer context.AfterFunc(ctx, connection.Close)()
	b := &backend{name: GPU}
	var samples []*parity.Trajectory
	if connection.Software() && q.hardwareOnly {
		err = errSoftware
	} else if b.device, samples, err = q.admit(ctx, connection); err == nil {
		err = b.load(ctx, q.program)
	}
	if err == nil && b.Stride() > 1 {
		err = parity.Confirm(ctx, b.device.(gpu.Device), samples...)
	}
	if err == nil {
		err = q.timeTransfers(ctx, b)
	}
	if err != nil {
		connection.Close()
		return nil, err
	}
	return b, nil
}

func noteOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func (q gpuRequest) admit(ctx context.Context, connection *gpu.Connection) (device gpu.Device, samples []*parity.Trajectory, err error) {
	var attempts []parity.Attempt
	if device = (gpu.Device{Connection: connection, Lowering: exact.Inexact}); !q.options.Inexact {
		var group errgroup.Group
		group.Go(func() error { return connection.Open(ctx) })
		group.Go(func() error {
			_, err := parity.Hostile()
			return err
		})
		samples, err = q.samples(ctx)
		if err = cmp.Or(group.Wait(), err); err == nil {
			device, attempts, err = parity.Admit(ctx, connection, connection.Ladder(), samples...)
		}
	}
	q.describe(GPU, func(c *Candidate) {
		if c.Lowering, c.Parity = device.Lowering.Name, attempts; attempts != nil {
			c.State = Executed
		}
	})
	return device, samples, err
}

// samples records the model's own kernels at a small size. Those that need not repeat cannot be compared.
func (q gpuRequest) samples(ctx context.Context) ([]*parity.Trajectory, error) {
	if q.model == nil || q.program.Unordered {
		return nil, nil
	}
	small, err := q.model.Compile(q.model.Shrink(q.settings))
	if err != nil {
		return nil, fmt.Errorf("at the size of the start-up check: %w", err)
	}
	if s := small.FusableStencil(); s != nil {
		s.StandsFor = q.program.FusableStencil()
	}
	sample, err := parity.Sample(ctx, parity.Trial{Program: small, Seed: q.options.Seed})
	return []*parity.Trajectory{sample}, err
}

// samplesOf times something a few times, or fewer if it is slow. The first time only warms it up.
func samplesOf(do func() (units float64, err error)) (seconds []float64, err error) {
	const wanted, budget = 5, 15 * time.Millisecond
	for start := time.Now(); len(seconds) <= wanted && (len(seconds) < 2 || time.Since(start) < budget); {
		began := time.Now()
		units, err := do()
		if err != nil {
			return nil, err
		}
		seconds = append(seconds, time.Since(began).Seconds()/units)
	}
	return seconds[1:], nil
}

// timeTransfers times the start of the largest state buffer, and scales that to the whole state.
func (q gpuRequest) timeTransfers(ctx context.Context, b *backend) error {
	const mostWords = 4 << 20
	var largest program.Buffer
	for _, buffer := range q.program.State() {
		if largest.Memory == nil || buffer.Words > largest.Words {
			largest = buffer
		}
	}
	if largest.Memory == nil {
		return nil
	}
	zeros, enough := make([]uint32, min(largest.Words, mostWords)), errors.New("enough")
	share := 4 * float64(len(zeros)) / float64(program.Bytes(q.program.State()))
	call, err1 := samplesOf(func() (float64, error) { return 1, b.instance.Write(ctx, largest.Buffer, 0, zeros[:1]) })
	upload, err2 := samplesOf(func() (float64, error) { return share, b.instance.Write(ctx, largest.Buffer, 0, zeros) })
	download, err3 := samplesOf(func() (float64, error) {
		err := b.instance.Read(ctx, largest.Buffer, func(_ int, words []uint32) error {
			copy(zeros, words)
			return enough
		})
		if errors.Is(err, enough) {
			err = nil
		}
		return share, err
	})
	q.describe(GPU, func(c *Candidate) {
		c.RoundTrip, c.Upload, c.Download = timingOf(call), timingOf(upload), timingOf(download)
	})
	return errors.Join(err1, err2, err3)
}

// timeSteps times a backend that holds the run at some step, in batches long enough to hide the cost of a call.
func timeSteps(ctx context.Context, b *backend, seed uint32, step int) ([]float64, error) {
	const longEnough = 2 * time.Millisecond
	batch := program.Batch{Stage: program.Step, Seed: seed, First: step + 1, Count: b.Stride()}
	run := func() (float64, error) {
		defer func() { batch.First += batch.Count }()
		return float64(batch.Count), b.Run(ctx, batch)
	}
	for warm := false; batch.Count < screenEvery; warm = true {
		began := time.Now()
		if _, err := run(); err != nil {
			return nil, err
		}
		if elapsed := time.Since(began); elapsed < longEnough {
			batch.Count *= 2
		} else if warm || elapsed > 100*longEnough {
			break
		}
	}
	return samplesOf(run)
}
