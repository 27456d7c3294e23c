package vector_test

import (
	"context"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/wgsl/program"
)

const endless = `@group(0) @binding(0) var<storage, read_write> x: array<u32, 64>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { while x[id.x] != 1 { x[id.x] += 2; } }`

func TestAnEndlessLoopBlocksNeitherTheCollectorNorCancelling(t *testing.T) {
	trial, err := testbed.Kernel(endless, [3]int{8, 1, 1}, nil)
	require.NoError(t, err)
	in, err := vector.Device{Threads: 2}.Load(t.Context(), trial.Program)
	require.NoError(t, err)
	defer in.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, func() {
		runtime.GC()
		cancel()
	})
	assert.ErrorIs(t, in.Run(ctx, program.Batch{Stage: program.Step, Count: 1}), context.Canceled)
	if maps, err := os.ReadFile("/proc/self/maps"); err == nil {
		assert.NotRegexp(t, ` rwx. `, string(maps), "memory is writable and executable at once")
	}
}

func TestContendedAtomicsLoseNothing(t *testing.T) {
	trial, err := testbed.Kernel(`@group(0) @binding(0) var<storage, read_write> tallied: array<atomic<i32>, 2>;
@group(0) @binding(1) var<storage, read_write> ticket: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> seen: array<u32, 256000>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicMin(&tallied[id.x % 2], -i32(id.x));
    seen[atomicAdd(&ticket, 1) % 256000] += 1;
}`, [3]int{4000, 1, 1}, nil)
	require.NoError(t, err)
	trial.Steps = 3
	state := testbed.Finish(t, vector.Device{Threads: 4}, trial)
	assert.Equal(t, []int32{-255998, -255999}, []int32{int32(state["tallied"][0]), int32(state["tallied"][1])})
	assert.Equal(t, []uint32{3 * 256000}, state["ticket"])
	assert.NotContains(t, state["seen"], uint32(2))
}

func TestSlicesLargerThanTheCacheGiveWhatOneStepAtATimeDoes(t *testing.T) {
	for name, params := range map[string]testbed.Params{
		"grayscott": {"width": 20011, "height": 113, "stencil": 9}, "../../examples/brusselator": {"width": 203, "height": 190, "depth": 33},
	} {
		whole, stepwise := testbed.Run(t, name, 59, sim.Options{Params: params, Threads: 2}), testbed.Run(t, name, 0, sim.Options{Params: params, Threads: 7})
		for range 59 {
			require.NoError(t, stepwise.Step(t.Context(), 1))
		}
		assert.Equal(t, testbed.Hash(t, stepwise), testbed.Hash(t, whole), name)
	}
}
