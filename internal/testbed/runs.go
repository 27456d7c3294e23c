package testbed

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

// Params and Arrays shorten options.
type (
	Params = map[string]float64
	Arrays = map[string]data.Array
)

// Must is for calls that a test does not examine.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Run opens a model, by default on the CPU, and takes some steps.
func Run(t testing.TB, model string, steps int, options sim.Options) *sim.Run {
	t.Helper()
	options.Backend = cmp.Or(options.Backend, sim.CPU)
	run, err := sim.Open(t.Context(), Must(sim.Load(model)), options)
	require.NoError(t, err)
	t.Cleanup(run.Close)
	require.NoError(t, run.Step(t.Context(), steps))
	return run
}

// Numbers reads a buffer.
func Numbers(t testing.TB, run *sim.Run, buffer string) []float64 {
	return Must(Must(run.Read(t.Context(), buffer)).Numbers())
}

// Hash hashes a run.
func Hash(t testing.TB, run *sim.Run) string {
	t.Helper()
	hash, err := run.Hash(t.Context())
	require.NoError(t, err)
	return hash
}
