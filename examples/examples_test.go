// Package examples_test checks each example against an answer from outside twinsim.
package examples_test

import (
	"flag"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext/prng"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

var published = flag.Bool("published", false, "run all 200 steps of the circles benchmark, which takes minutes on a CPU")

func TestExamplesAreOrderFreeAndAgreeEverywhere(t *testing.T) {
	files := testbed.Must(filepath.Glob("*/*.toml"))
	require.GreaterOrEqual(t, len(files), 8)
	for _, file := range files {
		t.Run(filepath.Dir(file), func(t *testing.T) {
			m := testbed.Must(sim.Load(file))
			trial := testbed.Must(sim.Trial(m, sim.Options{Steps: 12, Params: m.Shrink(model.Settings{}).Params}))
			reference, err := parity.Record(t.Context(), interp.Device{Check: true}, trial)
			require.NoError(t, err)
			testbed.On(t, testbed.Compiled(), func(t *testing.T, d program.Device) {
				assert.Nil(t, testbed.Must(reference.Compare(t.Context(), d)))
			})
		})
	}
}

func field(size int, at func(x, y float64) float64) []float64 {
	values := make([]float64, size*size)
	for i := range values {
		values[i] = at(float64(i%size), float64(i/size))
	}
	return values
}

// A sine mode between edges at zero decays as exp(-2 D k² t).
func TestHeatDecaysAsFourierSays(t *testing.T) {
	const size, steps, k = 99, 2000, math.Pi / 100
	mode := func(amplitude float64) []float64 {
		return field(size, func(x, y float64) float64 { return amplitude * math.Sin(k*(x+1)) * math.Sin(k*(y+1)) })
	}
	run := testbed.Run(t, "heat", steps, sim.Options{Load: testbed.Arrays{"temperature": data.Of(mode(1), size, size)}})
	assert.InDeltaSlice(t, mode(math.Exp(-2*0.2*k*k*steps)), testbed.Numbers(t, run, "temperature"), 1e-4)
}

// A standing wave between reflecting walls has the frequency c·|k|.
func TestWaveStandsAtItsFrequency(t *testing.T) {
	const size, steps, kx, ky = 200, 500, 2 * math.Pi / 200, math.Pi / 200
	mode := func(amplitude float64) []float64 {
		return field(size, func(x, y float64) float64 { return amplitude * math.Cos(kx*(x+0.5)) * math.Cos(ky*(y+0.5)) })
	}
	run := testbed.Run(t, "wave", steps, sim.Options{Load: testbed.Arrays{"height": data.Of(mode(1), size, size)}})
	assert.InDeltaSlice(t, mode(math.Cos(0.5*math.Hypot(kx, ky)*(steps+0.5))), testbed.Numbers(t, run, "height"), 1e-3)
}

// The R-pentomino settles at generation 1103, with 116 cells.
func TestLifeOfTheRPentomino(t *testing.T) {
	const size = 700
	cells := make([]uint32, size*size)
	for _, i := range []int{1, 2, size, size + 1, 2*size + 1} {
		cells[i] = 1
	}
	run := testbed.Run(t, "life", 1103, sim.Options{Load: testbed.Arrays{"alive": data.Of(cells, size, size)}})
	assert.Equal(t, float32(116), testbed.Must(run.Observe(t.Context()))["population"])
}

func TestBrusselatorEqualsNumPy(t *testing.T) {
	folder := t.TempDir()
	testbed.Python(t, folder, "numpy as np", `
f = np.float32
u, v = np.random.default_rng(1).random((2, 13, 22, 37), dtype=f) + f([4, 1])[:, None, None, None]
np.save("u0", u); np.save("v0", v)
along = lambda c, axis: np.roll(c, 1, axis) + np.roll(c, -1, axis)
lap = lambda c: along(c, 2) + along(c, 1) + along(c, 0) - f(6) * c
for _ in range(500):
    converted = u * u * v - f(7.5) * u
    u, v = u + f(0.005) * (f(2) * lap(u) + (f(4.5) - u + converted)), v + f(0.005) * (f(16) * lap(v) + -converted)
np.save("u", u)`)
	read := func(name string) data.Array { return testbed.Must(data.ReadFile(filepath.Join(folder, name+".npy"))) }
	trial := testbed.Must(sim.Trial(testbed.Must(sim.Load("brusselator")), sim.Options{Steps: 500, Load: testbed.Arrays{"u": read("u0"), "v": read("v0")}}))
	testbed.On(t, testbed.Compiled(), func(t *testing.T, d program.Device) {
		assert.Equal(t, data.View[uint32](read("u")), testbed.Finish(t, d, trial)["u"])
	})
}

// The energy of a shear wave decays as exp(-2 ν k² t).
func TestLatticeBoltzmannHasItsViscosity(t *testing.T) {
	const size, viscosity, steps, k = 64, 0.05, 1000, 2 * math.Pi / 64
	run := testbed.Run(t, "lattice_boltzmann", 100, sim.Options{Params: testbed.Params{"size": size, "viscosity": viscosity, "sharpness": 0.001, "wobble": 0, "speed": 0.02}})
	before := testbed.Must(run.Observe(t.Context()))
	require.NoError(t, run.Step(t.Context(), steps))
	after := testbed.Must(run.Observe(t.Context()))
	assert.InEpsilon(t, viscosity, math.Log(float64(before["energy"]/after["energy"]))/(2*k*k*steps), 0.005)
	assert.InDelta(t, 1, after["mass"], 1e-4)
}

// Two bodies of total mass 1, on an ellipse with a = 1 and e = 0.5, swap apsides after half of Kepler's period, 2π.
func TestTwoBodiesFollowKepler(t *testing.T) {
	speed := 0.5 * math.Sqrt(1.0/3)
	bodies := data.Of([]float64{0.75, 0, 0, 0.5, 0, speed, 0, -0.75, 0, 0, 0.5, 0, -speed, 0}, 2, 7)
	run := testbed.Run(t, "nbody", 2000, sim.Options{Params: testbed.Params{"dt": math.Pi / 2000, "softening": 1e-6}, Load: testbed.Arrays{"bodies": bodies}})
	assert.InDeltaSlice(t, []float64{-0.25, 0, 0}, testbed.Numbers(t, run, "bodies")[:3], 2e-4)
	assert.InDelta(t, -0.125, testbed.Must(run.Observe(t.Context()))["energy"], 1e-5)
}

func TestBoidsMatchAllPairsInFloat64(t *testing.T) {
	run := testbed.Run(t, "boids", 50, sim.Options{Params: testbed.Params{"n": 1500, "side": 20}})
	before := slices.Collect(slices.Chunk(testbed.Numbers(t, run, "birds"), 4))
	require.NoError(t, run.Step(t.Context(), 1))
	after := testbed.Numbers(t, run, "birds")
	for i, bird := range before {
		here, velocity := complex(bird[0], bird[1]), complex(bird[2], bird[3])
		var follow, avoid, seen complex128
		for _, other := range before {
			offset := complex(other[0], other[1]) - here
			if square := real(offset)*real(offset) + imag(offset)*imag(offset); square > 0 && square < 1 {
				follow, avoid, seen = follow+0.002*offset+0.08*(complex(other[2], other[3])-velocity), avoid-offset*complex((1-square)/(square+0.01), 0), seen+1
			}
		}
		wish := velocity + follow/complex(max(real(seen), 1), 0) + 0.0005*avoid + 0.005*(complex(min(max(bird[0], 2), 18), min(max(bird[1], 2), 18))-here)
		wish *= complex(0.08/math.Hypot(real(wish), imag(wish)), 0)
		require.InDeltaSlice(t, []float64{real(wish), imag(wish)}, after[4*i+2:][:2], 1e-6)
	}
}

func TestAPairOfCirclesRepels(t *testing.T) {
	run := testbed.Run(t, "circles", 1, sim.Options{Load: testbed.Arrays{"points": data.Of([]float32{0, 0, -0.25, 0, 0, 0.25}, 2, 3)}})
	assert.InDeltaSlice(t, []float64{0, 0, -0.3, 0, 0, 0.3}, testbed.Numbers(t, run, "points"), 1e-6)
}

// benchmarkStart is the start that FLAME GPU's benchmark makes of a seed: C++'s mt19937_64, uniform in a cube of side 100.
func benchmarkStart(seed uint64) data.Array {
	random, points := prng.NewMT19937_64(), make([]float32, 3e6)
	random.Seed(seed)
	for i := range points {
		points[i] = float32(min(float32(random.Uint64())*0x1p-64, 1-0x1p-24)*100) - 50
	}
	return data.Of(points, 1e6, 3)
}

// FLAME GPU publishes 204.501 to 204.508 candidates an agent a step, over 200 steps of a million agents and three seeds.
// The first step alone should see itself and 27 cells of 8 agents, fewer at the walls: 1 + 216·(1 − 2/150)³.
func TestCirclesVisitAsManyAsPublished(t *testing.T) {
	steps, want, within := 1, 1+216*(148.0*148*148)/(150*150*150), 0.2
	if *published {
		steps, want, within = 200, 204.5, 0.01
	}
	run, mean := testbed.Run(t, "circles", 0, sim.Options{Backend: sim.Auto, Steps: steps, Load: testbed.Arrays{"points": benchmarkStart(1)}}), 0.0
	for range steps {
		require.NoError(t, run.Step(t.Context(), 1))
		mean += float64(testbed.Must(run.Observe(t.Context()))["candidates"]) / float64(steps)
	}
	t.Logf("%.3f candidates an agent a step", mean)
	assert.InDelta(t, want, mean, within)
}

// In the steady state the heater, in a sixteenth of the room, makes up for the loss.
func TestThermostatSettles(t *testing.T) {
	run := testbed.Run(t, "thermostat", 10000, sim.Options{})
	assert.InDelta(t, 20, testbed.Must(run.Observe(t.Context()))["mean"], 1e-2)
	assert.InDelta(t, 16*0.002*20, testbed.Numbers(t, run, "power")[0], 1e-3)
}
