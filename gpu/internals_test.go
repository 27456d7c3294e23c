package gpu

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Validate gives naga's opinion of WGSL as it was written.
func (c *Connection) Validate(t *testing.T, text string) error {
	require.NoError(t, c.Open(t.Context()))
	err := c.process.Call(t.Context(), slowLimit, "Compile", []child.Shader{{Text: text + "\n"}}, new([]int))
	if err != nil && strings.Contains(err.Error(), "CreateComputePipeline") { // the module was valid, but is not laid out as ours are
		return nil
	}
	return err
}

// Tiled gives every stencil one shape. In 2-D, a band makes it march.
type Tiled struct {
	Device
	Shape [7]int
}

func (d Tiled) Load(ctx context.Context, p *program.Program) (program.Instance, error) {
	loaded, err := d.Device.Load(ctx, p)
	if err != nil {
		return nil, err
	}
	in, s, n := loaded.(*instance), p.FusableStencil(), d.Shape
	in.tiling = tiling{s, shape{n[0], [3]int{0, 1, 2}, [3]int{n[1], n[2], 1}, [3]int{n[3], n[4], 1}, n[5], n[6]}, d.shuffles}
	if s.Axes == 2 && in.tiling.band > 1 {
		in.tiling.axes = [3]int{0, 2, 1}
	}
	in.fused = []program.Pass{{Kernel: in.tiling.kernel(), Stencil: s}}
	return in, in.compile(ctx, in.fused)
}

func TestOnlyAnAllottedCardIsChosen(t *testing.T) {
	adapters := []Adapter{
		{webgpu.Adapter{Name: "llvmpipe", Kind: webgpu.Software}},
		{webgpu.Adapter{Name: "NVIDIA A100", Kind: webgpu.Discrete}},
		{webgpu.Adapter{Name: "NVIDIA H100", Kind: webgpu.Discrete}},
	}
	for _, c := range []struct{ environment, wanted, want string }{
		{"", "", "A100"}, {"", "h100", "H100"}, {"", "0", "llvmpipe"}, {"", "Radeon", "no adapter matches"},
		{"CUDA_VISIBLE_DEVICES", "", "H100"}, {"CUDA_VISIBLE_DEVICES", "1", "not among CUDA_VISIBLE_DEVICES"},
		{"SLURM_JOB_ID SLURM_JOB_GPUS CUDA_VISIBLE_DEVICES", "", "H100"},
		{"SLURM_JOB_ID", "", "llvmpipe"}, {"SLURM_JOB_ID", "NVIDIA", "allotted this job no GPU"}, {"SLURM_JOB_ID SLURM_JOB_GPUS", "NVIDIA", "no telling"},
	} {
		lookUp := func(name string) (string, bool) { return "", slices.Contains(strings.Fields(c.environment), name) }
		withheld, err := findWithheld(adapters, lookUp, func() ([]bool, error) { return []bool{false, false, true}, nil })
		require.NoError(t, err)
		if chosen, err := choose(adapters, withheld, c.wanted); err != nil {
			assert.ErrorContains(t, err, c.want, c)
		} else {
			assert.Contains(t, adapters[chosen].Name, c.want, c)
		}
	}
}
