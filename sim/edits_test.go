package sim_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/kernels"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/wgsl"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

func TestAParameterReadFromMemoryGivesTheBitsOfOneCompiledIn(t *testing.T) {
	for _, name := range append(kernels.Names(), testbed.Must(filepath.Glob("../examples/*/*.toml"))...) {
		m := testbed.Must(sim.Load(name))
		options := sim.Options{Params: m.Shrink(model.Settings{}).Params}
		run, values, lowered := testbed.Run(t, name, 0, options), testbed.Params{}, testbed.Params{}
		for param := range m.Params {
			if values[param] = run.Program().Params[param]; m.KindOf(param) == wgsl.F32 && !run.Program().Frozen[param] && param != "side" && param != "extent" {
				lowered[param] = 0.99 * values[param]
			} else {
				delete(values, param)
			}
		}
		must(t, run.Set(t.Context(), lowered))
		compiled := run.Program().Stages[program.Step]
		must(t, run.Set(t.Context(), values))
		assert.Equal(t, hashAt(t, testbed.Run(t, name, 0, options), 30), hashAt(t, run, 30), name)
		assert.Same(t, compiled[0].Kernel, run.Program().Stages[program.Step][0].Kernel, "the second change of %s compiles nothing", name)
	}
}

const counting = `override by = 1.0;
@group(0) @binding(0) var<storage, read_write> kept: array<f32>;
@group(0) @binding(1) var<storage, read_write> other: array<f32>;
@compute @workgroup_size(4) fn start(@builtin(local_invocation_index) i: u32) { kept[i] = 100; other[i] = 200; }
@compute @workgroup_size(4) fn count(@builtin(local_invocation_index) i: u32) { kept[i] += by; other[i] += by; }`

func counter(t *testing.T, otherShape, wgsl string) *model.Model {
	return testbed.Model(t, "params.by = {}\nbuffers = { kept.shape = [4], other.shape = "+otherShape+" }\n"+
		"setup = [{ entry = 'start', over = [4] }]\nstep = [{ entry = 'count', over = [4] }]", wgsl)
}

func TestAnEditKeepsTheBuffersWhoseLayoutStays(t *testing.T) {
	for _, backend := range []string{sim.CPU, sim.Checked, sim.GPU} {
		if backend == sim.GPU {
			testbed.NeedGPU(t)
		}
		run := testbed.Must(sim.Open(t.Context(), counter(t, "[4]", counting), sim.Options{Backend: backend, Params: testbed.Params{"by": 2}}))
		defer run.Close()
		must(t, run.Step(t.Context(), 3))
		before := testbed.Must(run.Snapshot(t.Context()))
		assert.ErrorContains(t, run.Edit(t.Context(), counter(t, "[4]", strings.Replace(counting, "+= by", "+= bye", 1))), "test.wgsl:5:92")
		must(t, run.Edit(t.Context(), counter(t, "[2, 2]", strings.Replace(counting, "+= by", "-= 5 * by", 1))))
		must(t, run.Step(t.Context(), 1))
		assert.Equal(t, []float64{96, 202}, []float64{testbed.Numbers(t, run, "kept")[3], testbed.Numbers(t, run, "other")[3]})
		must(t, run.Restore(t.Context(), before))
		must(t, run.Step(t.Context(), 1))
		assert.Equal(t, []float64{108, 208}, []float64{testbed.Numbers(t, run, "kept")[3], testbed.Numbers(t, run, "other")[3]})
	}
}

func TestAStrokeCoversTheCellsNearItsLine(t *testing.T) {
	run := testbed.Run(t, thermostat, 0, sim.Options{})
	must(t, run.Paint(t.Context(), "temperature", sim.Stroke{From: 10*64 + 2, To: 40*64 + 42, Radius: 6, Value: 3}))
	for i, value := range testbed.Numbers(t, run, "temperature") {
		x, y := float64(i%64-2), float64(i/64-10)
		along := min(max(0.8*x+0.6*y, 0), 50)
		if apart := math.Hypot(x-0.8*along, y-0.6*along); math.Abs(apart-6) > 1.2 {
			assert.Equal(t, apart < 6, value == 3, i)
		}
	}
	assert.ErrorContains(t, run.Paint(t.Context(), "power", sim.Stroke{}), "not a 2-D or 3-D grid")
}
