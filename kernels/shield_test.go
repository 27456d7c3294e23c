package kernels_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
)

const safe, filtered, infeasible, invalid = 0, 1, 2, 3

type problem struct {
	a                  [][]float64
	b, nominal, lo, hi []float64
}

func solve(t *testing.T, problems []problem) (u [][]float64, status []float64) {
	n, m, k := len(problems), len(problems[0].a), len(problems[0].nominal)
	var a, b, nominal, lo, hi []float64
	for _, p := range problems {
		a, b, nominal, lo, hi = append(a, slices.Concat(p.a...)...), append(b, p.b...), append(nominal, p.nominal...), append(lo, p.lo...), append(hi, p.hi...)
	}
	run := testbed.Run(t, "shield", 1, sim.Options{Load: testbed.Arrays{
		"a": data.Of(a, n, m, k), "b": data.Of(b, n, m), "nominal": data.Of(nominal, n, k), "lo": data.Of(lo, n, k), "hi": data.Of(hi, n, k),
	}})
	return slices.Collect(slices.Chunk(testbed.Numbers(t, run, "u"), k)), testbed.Numbers(t, run, "status")
}

// unitRows gives the rows at unit length with their offsets last, each eased by slack, and then the bounds as rows.
func (p problem) unitRows(slack float64) (rows [][]float64) {
	for j, a := range p.a {
		if length := floats.Norm(a, 2); length > 0 {
			rows = append(rows, append(floats.ScaleTo(make([]float64, len(a)), 1/length, a), p.b[j]/length+slack))
		}
	}
	for d := range p.nominal {
		for sign, offset := range map[float64]float64{1: -p.lo[d], -1: p.hi[d]} {
			if row := make([]float64, len(p.nominal)+1); !math.IsInf(offset, 0) {
				row[d], row[len(p.nominal)] = sign, offset
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func value(row, x []float64) float64 { return floats.Dot(row[:len(x)], x) + row[len(x)] }

// nearest is Seidel's recursion in float64, a different method from the kernel's: when the best point so far
// violates a row, the answer lies on that row. flat is an orthonormal basis of the normals already held to.
func nearest(point []float64, rows, flat [][]float64) []float64 {
	best := point
	for i, row := range rows {
		if value(row, best) >= -1e-11 {
			continue
		}
		normal := slices.Clone(row[:len(point)])
		for _, held := range slices.Concat(flat, flat) {
			floats.AddScaled(normal, -floats.Dot(normal, held), held)
		}
		length := floats.Norm(normal, 2)
		if length < 1e-12 {
			return nil
		}
		floats.Scale(1/length, normal)
		onRow := floats.AddScaledTo(make([]float64, len(point)), point, -value(row, point)/length, normal)
		if best = nearest(onRow, rows[:i], append(slices.Clip(flat), normal)); best == nil {
			return nil
		}
	}
	return best
}

func randomProblem(random *rand.Rand, m, k int) (p problem) {
	single := func(x float64) float64 { return float64(float32(x)) }
	for range k {
		p.nominal, p.lo, p.hi = append(p.nominal, single(1.5*random.NormFloat64())), append(p.lo, single(-0.2-2*random.Float64())), append(p.hi, single(0.2+2*random.Float64()))
		if random.IntN(10) == 0 {
			p.hi[len(p.hi)-1] = math.Inf(1)
		}
	}
	ease := 3 * random.Float64()
	for j := range m {
		a, b := make([]float64, k), 0.5*random.NormFloat64()+ease
		for d := range a {
			a[d] = random.NormFloat64()
		}
		scale := 1.0
		switch earlier := random.IntN(j + 1); random.IntN(12) {
		case 0: // zero
			a, b = make([]float64, k), math.Abs(b)
		case 1, 2: // badly scaled
			scale = math.Pow(10, 24*random.Float64()-12)
		case 3: // a duplicate
			if earlier < j {
				a, b = slices.Clone(p.a[earlier]), p.b[earlier]
			}
		case 4: // parallel, either way
			if earlier < j {
				a, b = floats.ScaleTo(a, []float64{-1, 0.3, 7}[random.IntN(3)], p.a[earlier]), b*floats.Norm(p.a[earlier], 2)
			}
		}
		for d := range a {
			a[d] = single(scale * a[d])
		}
		p.a, p.b = append(p.a, a), append(p.b, single(scale*b))
	}
	return p
}

func TestShieldMatchesAFloat64Solver(t *testing.T) {
	const tolerance = 1e-3
	random, counts, worst := rand.New(rand.NewPCG(1, 1)), map[float64]int{}, 0.0
	for _, size := range [][3]int{{70000, 8, 4}, {10000, 3, 1}, {10000, 12, 2}, {9800, 16, 6}, {200, 32, 12}} {
		problems := make([]problem, size[0])
		for i := range problems {
			problems[i] = randomProblem(random, size[1], size[2])
		}
		answers, status := solve(t, problems)
		for i, p := range problems {
			counts[status[i]]++
			violation := 0.0
			for _, row := range p.unitRows(0) {
				violation = max(violation, -value(row, answers[i]))
			}
			if exact := nearest(p.nominal, p.unitRows(0), nil); exact != nil {
				worst = max(worst, floats.Distance(exact, answers[i], math.Inf(1)))
				require.InDeltaSlice(t, exact, answers[i], tolerance, "%v: %+v", size, p)
				require.Equal(t, map[bool]float64{true: safe, false: filtered}[slices.Equal(answers[i], p.nominal)], status[i], "%+v", p)
				continue
			}
			require.True(t, status[i] == infeasible || violation < tolerance, "%+v", p)
			require.Nil(t, nearest(p.nominal, p.unitRows(violation-tolerance), nil), "some point violates less than %v: %+v", violation, p)
		}
	}
	t.Logf("largest error %.2g; statuses %v", worst, counts)
	assert.Greater(t, min(counts[safe], counts[filtered], counts[infeasible]), 2000)
}

// The adaptive cruise control of Ames, Grizzle and Tabuada (2014), with the values of CBF-CLF-Helper.
func TestShieldOnCruiseControl(t *testing.T) {
	const mass, lead, headway, braking = 1650, 14, 1.8, 0.3 * 9.81
	var problems []problem
	for _, state := range [][2]float64{{20, 100}, {24, 61}, {20, 42.5}, {14, 25.2}, {24, 55}} {
		v, gap := state[0], state[1]
		h, drag, slope := gap-headway*v-(lead-v)*(lead-v)/(2*braking), 0.1+5*v+0.25*v*v, (headway+(v-lead)/braking)/mass
		problems = append(problems, problem{[][]float64{{-slope}}, []float64{slope*drag + lead - v + 5*h}, []float64{4000}, []float64{-mass * braking}, []float64{mass * braking}})
	}
	u, status := solve(t, problems)
	assert.InDeltaSlice(t, []float64{4000, -1623.7993, -1554.0492, 119.1, -4855.95}, slices.Concat(u...), 1e-3)
	assert.Equal(t, []float64{safe, filtered, filtered, filtered, infeasible}, status)
}

func TestShieldOnInvalidAndEmptyRows(t *testing.T) {
	inf := math.Inf(1)
	one := func(a, b, nominal, lo, hi float64) problem {
		return problem{[][]float64{{a}}, []float64{b}, []float64{nominal}, []float64{lo}, []float64{hi}}
	}
	u, status := solve(t, []problem{
		one(math.NaN(), 0, 1, -2, 2), one(1, inf, 1, -2, 2), one(1, 0, -inf, -2, 2), one(1, 0, 1, 2, -2), one(1, 0, 1, math.NaN(), 2),
		one(0, -1, 1, -2, 2), one(0, 0, 1, -2, 2), one(1, -5, 1, -inf, inf),
	})
	assert.Equal(t, []float64{0, 0, 0, 0, 0, 1, 1, 5}, slices.Concat(u...))
	assert.Equal(t, []float64{invalid, invalid, invalid, invalid, invalid, infeasible, safe, filtered}, status)
}
