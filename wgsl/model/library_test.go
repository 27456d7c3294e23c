package model_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/wgsl/program"
)

// storage declares buffers, each given as "name: type".
func storage(buffers ...string) (wgsl string) {
	for i, buffer := range buffers {
		wgsl += fmt.Sprintf("@group(0) @binding(%d) var<storage, read_write> %s;\n", i, buffer)
	}
	return wgsl
}

func everywhere(t *testing.T, test func(t *testing.T, d program.Device)) {
	testbed.On(t, append(testbed.All(), testbed.Backend{Name: "checked", Device: interp.Device{Check: true}}), test)
}

func floats(words []uint32) (values []float64) {
	for _, word := range words {
		values = append(values, program.Decode('f', word))
	}
	return values
}

func TestScanSortAndReductions(t *testing.T) {
	for _, n := range []int{1, 264, 4099} {
		keys, order, sums := randomWords(n, 1<<32-1), make([]uint32, n), make([]uint32, n+1)
		for i := range keys {
			keys[i] &= 0xf000f00f
			order[i], sums[i+1] = uint32(i), sums[i]+keys[i]
		}
		trial := trialOf(t, fmt.Sprintf(`
buffers = { sums.shape = [%d], keys.shape = [%[1]d], order.shape = [%[1]d], total = {}, least = {}, most = {}, mean = {} }
step = [{ sum = "sums", into = "total" }, { min = "sums", into = "least" }, { max = "sums", into = "most" }, { mean = "sums", into = "mean" },
        { scan = "sums" }, { sort = "keys", values = "order" }]`, n),
			storage("sums: array<u32>", "keys: array<u32>", "order: array<u32>", "total: u32", "least: u32", "most: u32", "mean: f32"),
			1, map[string][]uint32{"sums": keys, "keys": keys, "order": slices.Clone(order)})
		slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(keys[a], keys[b]) })
		mean := 0.0
		for _, key := range keys {
			mean += float64(key) / float64(n)
		}
		everywhere(t, func(t *testing.T, d program.Device) {
			state := testbed.Finish(t, d, trial)
			assert.Equal(t, sums[:n], state["sums"])
			assert.Equal(t, order, state["order"])
			assert.Equal(t, []uint32{sums[n], slices.Min(keys), slices.Max(keys)}, slices.Concat(state["total"], state["least"], state["most"]))
			assert.InEpsilon(t, mean, floats(state["mean"])[0], 1e-6)
		})
	}
}

func TestBinsListPointsByCellAndThenByIndex(t *testing.T) {
	const n, cellCount = 2500, 300
	random := randomWords(n, cellCount)
	for name, cellOf := range map[string]func(i uint32) uint32{
		"spread":        func(i uint32) uint32 { return random[i] },
		"all in one":    func(uint32) uint32 { return 7 },
		"some crowded":  func(i uint32) uint32 { return random[i] * random[i] * random[i] / cellCount / cellCount },
		"sorted crowds": func(i uint32) uint32 { return (n - i) / 65 * min(i%50, 1) },
		"many nowhere":  func(i uint32) uint32 { return random[i] << (i % 3 * 12) },
	} {
		cells, order, starts := make([]uint32, n), make([]uint32, n), make([]uint32, cellCount+1)
		for i := range uint32(n) {
			cells[i], order[i] = cellOf(i), i
			for later := min(cells[i], cellCount) + 1; later <= cellCount; later++ {
				starts[later]++
			}
		}
		slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(min(cells[a], cellCount), min(cells[b], cellCount)) })
		trial := trialOf(t, fmt.Sprintf("buffers = { cells.shape = [%d], order.shape = [%[1]d], starts.shape = [%d] }\n", n, cellCount+1)+
			`step = [{ bin = "cells", order = "order", starts = "starts" }]`,
			storage("cells: array<u32>", "order: array<u32>", "starts: array<u32>"), 1, map[string][]uint32{"cells": cells})
		everywhere(t, func(t *testing.T, d program.Device) {
			state := testbed.Finish(t, d, trial)
			assert.Equal(t, order, state["order"], name)
			assert.Equal(t, starts, state["starts"], name)
		})
	}
}

func TestASortHeedsOnlyTheLowBits(t *testing.T) {
	const n = 1 << 16
	for _, bits := range []int{1, 5, 8, 19} {
		keys := randomWords(n, 1<<32-1)
		trial := trialOf(t, fmt.Sprintf(`buffers = { keys.shape = [%d], values.shape = [%[1]d] }
step = [{ sort = "keys", values = "values", bits = %d }]`, n, bits), storage("keys: array<u32>", "values: array<u32>"), 1, map[string][]uint32{"keys": keys, "values": keys})
		state := testbed.Finish(t, vector.Device{}, trial)
		slices.SortStableFunc(keys, func(a, b uint32) int { return cmp.Compare(a%(1<<bits), b%(1<<bits)) })
		assert.True(t, slices.Equal(keys, state["keys"]) && slices.Equal(keys, state["values"]), "%d bits", bits)
	}
}

func TestCompactionKeepsSurvivorsAndAddsBirths(t *testing.T) {
	const slots = 300
	for _, alive := range []int{0, 100, slots} {
		agents, copies := randomWords(2*slots, 1000), randomWords(slots, 4)
		var kept, born []uint32
		for i, count := range copies[:alive] {
			kept = append(kept, slices.Repeat(agents[2*i:][:2], int(min(count, 1)))...)
			born = append(born, slices.Repeat(agents[2*i:][:2], int(max(count, 1)-1))...)
		}
		wanted := (len(kept) + len(born)) / 2
		trial := trialOf(t, `buffers = { agents.shape = [300], fate.shape = [300], census = {} }
step = [{ compact = ["agents"], copies = "fate", count = "census" }]`,
			"import census;\n"+storage("agents: array<vec2u>", "fate: array<u32>", "census: Census"),
			1, map[string][]uint32{"agents": agents, "fate": copies, "census": {uint32(alive), 0, 0}})
		everywhere(t, func(t *testing.T, d program.Device) {
			state := testbed.Finish(t, d, trial)
			assert.Equal(t, slices.Concat(kept, born, make([]uint32, 2*slots))[:2*slots], state["agents"])
			assert.Equal(t, []uint32{uint32(min(wanted, slots)), uint32(len(kept) / 2), uint32(max(wanted-slots, 0))}, state["census"])
		})
	}
}

const overIndex = "@compute @workgroup_size(64) fn %s(@builtin(global_invocation_id) id: vec3u) { let i = id.x; %s }\n"

func TestScatterAddIsExactInAnyOrder(t *testing.T) {
	words, want := randomWords(6400, 1<<24), make([]float64, 64)
	for i, word := range words {
		want[i%3] += (float64(word) - 1<<23) / 4096
	}
	trial := trialOf(t, `buffers = { words.shape = [6400], totals.shape = [64], sums.shape = [64] }
step = [{ entry = "zero", over = [64] }, { entry = "add", over = [6400] }, { entry = "finish", over = [64] }]`,
		"import scatter;\n"+storage("words: array<u32>", "totals: array<Total>", "sums: array<f32>")+fmt.Sprintf(strings.Repeat(overIndex, 3),
			"zero", "scatter_clear(&totals[i]);", "add", "scatter_add(&totals[i % 3], (f32(words[i]) - 8388608) / 4096);", "finish", "sums[i] = scatter_sum(&totals[i]);"),
		2, map[string][]uint32{"words": words})
	everywhere(t, func(t *testing.T, d program.Device) {
		state := testbed.Finish(t, d, trial)
		for i := range 3 {
			assert.Equal(t, want[i], math.Ldexp(float64(int64(state["totals"][2*i+1])<<32|int64(state["totals"][2*i])), -32))
			assert.InEpsilon(t, want[i], floats(state["sums"])[i], 2e-7)
		}
	})
}

func TestRandomNumbersAndNoise(t *testing.T) {
	trial := trialOf(t, `buffers = { even.shape = [32000], normal.shape = [32000], hills.shape = [32000] }
step = [{ entry = "draw", over = [32000] }]`, "import noise;\n"+storage("even: array<f32>", "normal: array<f32>", "hills: array<f32>")+
		fmt.Sprintf(overIndex, "draw", "even[i] = random_f32(0, i); normal[i] = random_normal(0, i); hills[i] = noise_3d(0, f32(i) * vec3(0.01, 0.007, -0.003));"), 1, nil)
	testbed.On(t, testbed.Compiled(), func(t *testing.T, d program.Device) {
		state := testbed.Finish(t, d, trial)
		even, normal, hills := floats(state["even"]), floats(state["normal"]), floats(state["hills"])
		assert.InDelta(t, 0, stat.Correlation(even[1:], even[:len(even)-1], nil), 0.02)
		assert.InDelta(t, 0, stat.Correlation(even, normal, nil), 0.02)
		slices.Sort(even)
		slices.Sort(normal)
		// Kolmogorov–Smirnov, at the 1% level.
		for i, limit := 0, 1.63/math.Sqrt(32000); i < len(even); i++ {
			require.InDelta(t, float64(i)/32000, even[i], limit)
			require.InDelta(t, float64(i)/32000, 0.5*math.Erfc(-normal[i]/math.Sqrt2), limit)
		}
		for i := range hills[1:] {
			require.InDelta(t, hills[i], hills[i+1], 0.04, "noise is smooth")
		}
		assert.InDelta(t, 0.25, stat.StdDev(hills, nil), 0.1)
		assert.LessOrEqual(t, max(slices.Max(hills), -slices.Min(hills)), 1.0)
	})
}
