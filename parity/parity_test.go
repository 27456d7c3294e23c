package parity_test

import (
	"context"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/cpuref"
	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/wgsl/exact"
	"github.com/twinsim/twinsim/wgsl/program"
)

func grayScott(t *testing.T) *parity.Trajectory {
	trial := testbed.Must(sim.Trial(testbed.Must(sim.Load("grayscott")), sim.Options{Steps: 100, Params: testbed.Params{"size": 40}}))
	return testbed.Must(parity.Record(t.Context(), vector.Device{}, trial))
}

// mistakenTwin has one constant wrong.
type mistakenTwin struct{}

func (mistakenTwin) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	changed := *p
	changed.Params = maps.Clone(p.Params)
	changed.Params["kill"] += 1e-6
	return cpuref.Reference{}.Load(ctx, &changed)
}

func TestAChangedConstantInATwinIsNamed(t *testing.T) {
	reference := grayScott(t)
	require.Nil(t, testbed.Must(reference.Compare(t.Context(), cpuref.Reference{})))
	assert.Regexp(t, `^step 1, v\[\d+,\d+\] is 0\.\d+ \(0x3e\w{6}\), not 0\.\d+ \(0x3e\w{6}\)$`, testbed.Must(reference.Compare(t.Context(), mistakenTwin{})).String())
}

// glitch spoils one word in step 37.
type glitch struct{ program.Instance }

func (glitch) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	in, err := vector.Device{}.Load(ctx, p)
	return glitch{in}, err
}

func (g glitch) Run(ctx context.Context, batch program.Batch) (err error) {
	for step, end := batch.First, batch.First+batch.Count; step < end && err == nil; step++ {
		batch.First, batch.Count = step, 1
		if err = g.Instance.Run(ctx, batch); step == 37 {
			err = g.Write(ctx, 0, 85, []uint32{0x3f000000})
		}
	}
	return err
}

func TestTheFirstDifferingStepIsFound(t *testing.T) {
	assert.Contains(t, testbed.Must(grayScott(t).Compare(t.Context(), glitch{})).String(), "step 37, u[2,5] is 0.5 (0x3f000000)")
}

func TestCPUEnginesPassTheHostileShader(t *testing.T) {
	assert.Nil(t, testbed.Must(testbed.Must(parity.Hostile()).Compare(t.Context(), vector.Device{})))
}

func TestADriverThatFailsGetsAStrongerLoweringAndThenARefusal(t *testing.T) {
	testbed.On(t, testbed.GPUs(), func(t *testing.T, d program.Device) {
		connection, strongest := d.(gpu.Device).Connection, exact.Ladder[len(exact.Ladder)-1]
		device, attempts, err := parity.Admit(t.Context(), connection, []exact.Lowering{exact.Inexact, strongest}, grayScott(t))
		require.NoError(t, err)
		assert.Equal(t, strongest.Name, device.Lowering.Name)
		assert.Regexp(t, `^hostile\[\d+\]\.\w+$`, attempts[0].Difference.Element)
		_, _, err = parity.Admit(t.Context(), connection, []exact.Lowering{exact.Inexact})
		assert.ErrorContains(t, err, "fails parity")
	})
}
