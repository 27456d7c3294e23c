package sim

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/wgsl/model"
)

// The states of a candidate, which sort in the order in which it passes through them.
const (
	Absent   = "absent"   // not found
	Detected = "detected" // found, but has run nothing
	Executed = "executed" // has run shaders
)

// Timing sums up samples, in seconds.
type Timing struct {
	Samples int     `json:"samples"`
	Median  float64 `json:"median"`
	P95     float64 `json:"p95"`
}

func timingOf(samples []float64) Timing {
	if len(samples) == 0 {
		return Timing{}
	}
	sorted := slices.Sorted(slices.Values(samples))
	return Timing{len(sorted), sorted[(len(sorted)-1)/2], sorted[(95*len(sorted)+99)/100-1]}
}

// Candidate is what is known of one backend.
type Candidate struct {
	Backend string `json:"backend"`
	State   string `json:"state"`
	// Note is why it is not in use, if something prevents that.
	Note     string `json:"note,omitempty"`
	Adapter  string `json:"adapter,omitempty"`
	Driver   string `json:"driver,omitempty"`
	Software bool   `json:"software,omitempty"`
	Process  int    `json:"process,omitempty"`

	Lowering string           `json:"lowering,omitempty"`
	Parity   []parity.Attempt `json:"parity,omitempty"`

	// Compute is for one step. Upload and Download are for the whole state, and have no samples on the CPU.
	Upload   Timing `json:"upload"`
	Compute  Timing `json:"compute"`
	Download Timing `json:"download"`
	// Frame is for drawing one and fetching it.
	Frame     Timing `json:"frame,omitzero"`
	RoundTrip Timing `json:"round_trip,omitzero"`
	// Cached is set when the selector took Compute from an earlier run.
	Cached bool `json:"cached_calibration,omitempty"`
}

// Decision is a choice of backend.
type Decision struct {
	Backend string `json:"backend"`
	Reason  string `json:"reason"`
	Step    int    `json:"step"`
}

// Receipts tell where a run ran, and why.
type Receipts struct {
	Requested  string      `json:"requested"`
	Decision   Decision    `json:"decision"`
	History    []Decision  `json:"history"`
	Candidates []Candidate `json:"candidates"`
	Tally
	// Passes and FramePasses are the latest times, if any were asked for.
	Passes          []PassTime `json:"passes,omitempty"`
	FramePasses     []PassTime `json:"frame_passes,omitempty"`
	Snapshots       int        `json:"snapshots"`
	SnapshotSeconds float64    `json:"snapshot_seconds"`
	Inexact         bool       `json:"inexact"`
	// MayNotRepeat is set when a pass is `unordered`.
	MayNotRepeat bool `json:"may_not_repeat"`
}

// books are the records that other goroutines may read and add to.
type books struct {
	mutex    sync.Mutex
	receipts Receipts
	samples  map[series]*ring
	stepping time.Duration
	opened   time.Time
	ledger
}

// series is a backend's samples of steps, or of frames.
type series struct {
	backend string
	frames  bool
}

// ring keeps the latest samples.
type ring struct {
	latest [256]float64
	count  int
}

func (b *books) edit(change func(*Receipts)) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	change(&b.receipts)
}

func (b *books) describe(backend string, change func(*Candidate)) {
	b.edit(func(r *Receipts) {
		i := slices.IndexFunc(r.Candidates, func(c Candidate) bool { return c.Backend == backend })
		if i < 0 {
			i, r.Candidates = len(r.Candidates), append(r.Candidates, Candidate{Backend: backend, State: Absent})
		}
		change(&r.Candidates[i])
	})
}

func (b *books) addSample(of series, seconds float64) {
	b.describe(of.backend, func(c *Candidate) {
		if b.samples == nil {
			b.samples = map[series]*ring{}
		}
		if b.samples[of] == nil {
			b.samples[of] = new(ring)
		}
		samples := b.samples[of]
		samples.latest[samples.count%len(samples.latest)] = seconds
		samples.count, c.State = samples.count+1, Executed
	})
}

func (b *books) addStepTime(began time.Time) {
	b.edit(func(*Receipts) { b.stepping += time.Since(began) })
}

func (b *books) candidate(backend string) Candidate {
	candidates := b.Receipts().Candidates
	return candidates[slices.IndexFunc(candidates, func(c Candidate) bool { return c.Backend == backend })]
}

func (b *books) sampleCount(backend string) int { return b.candidate(backend).Compute.Samples }

// Receipts may be called from any goroutine.
func (b *books) Receipts() (receipts Receipts) {
	b.edit(func(r *Receipts) {
		receipts = *r
		receipts.History, receipts.Candidates = slices.Clone(r.History), slices.Clone(r.Candidates)
		for i, c := range r.Candidates {
			for frames, timing := range map[bool]*Timing{false: &receipts.Candidates[i].Compute, true: &receipts.Candidates[i].Frame} {
				if samples := b.samples[series{c.Backend, frames}]; samples != nil {
					*timing = timingOf(samples.latest[:min(samples.count, len(samples.latest))])
				}
			}
		}
	})
	slices.SortFunc(receipts.Candidates, func(a, b Candidate) int {
		return slices.Index(Backends(), b.Backend) - slices.Index(Backends(), a.Backend)
	})
	receipts.Tally = b.tally()
	return receipts
}

func (r *Run) decided(reason string) {
	const remembered = 100
	r.edit(func(receipts *Receipts) {
		receipts.Decision = Decision{r.backend.name, reason, r.step}
		receipts.History = append(receipts.History[max(0, len(receipts.History)+1-remembered):], receipts.Decision)
	})
}

// Status is what --json prints, run.json holds and the HUD serves.
type Status struct {
	Model string `json:"model"`
	Seed  uint32 `json:"seed"`
	Steps int    `json:"steps"`
	Hash  string `json:"hash"`
	// Backend ran the last step.
	Backend      string  `json:"backend"`
	Inexact      bool    `json:"inexact"`
	StepSeconds  float64 `json:"step_seconds"`
	TotalSeconds float64 `json:"total_seconds"`
	// An observable that is not finite is nil.
	Observables map[string]*float32 `json:"observables"`
	Params      map[string]float64  `json:"params"`
	Receipts    Receipts            `json:"receipts"`
	Recipe      *Recipe             `json:"recipe,omitempty"`
}

// Glance is the status without what takes time to find: the hash, the observables and the recipe.
func (r *Run) Glance() Status {
	s := Status{
		Model: r.program.Name, Seed: r.recipe.Seed, Steps: r.step, Inexact: r.recipe.Inexact, Params: map[string]float64{},
		StepSeconds: r.stepping.Seconds(), TotalSeconds: time.Since(r.opened).Seconds(), Receipts: r.Receipts(),
	}
	if s.Backend = s.Receipts.Decision.Backend; r.model != nil {
		for name := range r.model.Params {
			s.Params[name] = model.AsTyped(r.program.Params[name])
		}
	}
	return s
}

// Status is the run as it stands, with all that is needed to repeat it.
func (r *Run) Status(ctx context.Context) (Status, error) {
	hash, err := r.Hash(ctx)
	if err != nil {
		return Status{}, err
	}
	observed, err := r.Observe(ctx)
	if err != nil {
		return Status{}, err
	}
	s := r.Glance()
	s.Hash, s.Recipe, s.Observables = hash, new(r.Recipe()), Finite(observed)
	return s, nil
}

// Finite makes observables fit for JSON, by turning NaN and infinity into nil.
func Finite(observed map[string]float32) map[string]*float32 {
	values := map[string]*float32{}
	for name, value := range observed {
		if values[name] = nil; math.Abs(float64(value)) <= math.MaxFloat32 {
			values[name] = &value
		}
	}
	return values
}

// Recipe is how the run has been made so far.
func (r *Run) Recipe() Recipe { return r.recipeAt(r.moment) }

func (r *Run) recipeAt(m moment) Recipe {
	recipe := r.recipe
	recipe.Inputs = maps.Clone(recipe.Inputs)
	recipe.Events, recipe.Incomplete = m.log.list(), m.log.overflowed()
	return recipe
}
