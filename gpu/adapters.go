package gpu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/twinsim/twinsim/gpu/internal/child"
)

// ErrNoAdapter means that wgpu-native found no driver at all.
var ErrNoAdapter = errors.New("no GPU driver was found; `twinsim doctor` says what to install")

// findWithheld says, for each adapter that this process was not allotted, why not.
func findWithheld(adapters []Adapter, lookUp func(string) (string, bool), seenByCUDA func() ([]bool, error)) ([]string, error) {
	isSet := func(name string) bool {
		_, set := lookUp(name)
		return set
	}
	withheld, cards := make([]string, len(adapters)), map[string]int{}
	var seen []bool
	if isSet("CUDA_VISIBLE_DEVICES") {
		var err error
		if seen, err = seenByCUDA(); err != nil {
			return nil, err
		}
	}
	for _, a := range adapters {
		if !a.Software() {
			cards[a.API]++
		}
	}
	for i, a := range adapters {
		switch {
		case a.Software():
		case seen != nil:
			if !seen[i] {
				withheld[i] = "it is not among CUDA_VISIBLE_DEVICES"
			}
		case !isSet("SLURM_JOB_ID"):
		case !isSet("SLURM_JOB_GPUS") && !isSet("SLURM_STEP_GPUS"):
			withheld[i] = "Slurm allotted this job no GPU"
		case cards[a.API] > 1:
			withheld[i] = "without CUDA_VISIBLE_DEVICES there is no telling which card Slurm allotted"
		}
	}
	return withheld, nil
}

func choose(adapters []Adapter, withheld []string, wanted string) (best int, err error) {
	best = -1
	number, notNumber := strconv.Atoi(wanted)
	byNumber := notNumber == nil && number < len(adapters)
	var names []string
	for i, a := range adapters {
		names = append(names, fmt.Sprintf("%d (%s)", i, a.Name))
		switch {
		case byNumber && i != number, !byNumber && !strings.Contains(strings.ToLower(a.Name+" "+a.Driver), strings.ToLower(wanted)):
		case withheld[i] != "":
			err = cmp.Or(err, fmt.Errorf("%s may not be used: %s", a.Name, withheld[i]))
		case best < 0 || a.Kind < adapters[best].Kind:
			best = i
		}
	}
	switch {
	case best >= 0:
		return best, nil
	case len(adapters) == 0:
		return 0, ErrNoAdapter
	}
	return 0, cmp.Or(err, fmt.Errorf("no adapter matches %q; there are %s", wanted, strings.Join(names, ", ")))
}

// Survey is what can be learnt of a machine without opening a GPU.
type Survey struct {
	// Library is where wgpu-native is. Problem is why it cannot be used.
	Library string
	Problem error

	Adapters []Adapter
	// Withheld says why each adapter may not be used, if it may not.
	Withheld  []string
	CUDACards int
}

// TakeSurvey looks at the library, the adapters and CUDA.
func TakeSurvey(ctx context.Context) (s Survey) {
	var process *child.Process
	if s.Library, s.Problem = FindLibrary(); s.Problem == nil {
		process, s.Adapters, s.Problem = start(ctx, s.Library)
	}
	if s.Problem != nil {
		return s
	}
	c := &Connection{process: process}
	defer c.Close()
	if s.Withheld, s.Problem = findWithheld(s.Adapters, os.LookupEnv, c.seenByCUDA(ctx)); s.Problem == nil {
		s.Problem = process.Call(ctx, time.Minute, "CUDACards", true, &s.CUDACards)
	}
	return s
}
