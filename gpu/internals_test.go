package gpu

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/gpu/internal/child"
	"github.com/twinsim/twinsim/gpu/internal/webgpu"
)

// Validate gives naga's opinion of WGSL as it was written.
func (c *Connection) Validate(t *testing.T, text string) error {
	require.NoError(t, c.open(t.Context()))
	err := c.process.Call(t.Context(), slowLimit, "Compile", child.Shader{Text: text + "\n"}, new(int))
	if err != nil && strings.Contains(err.Error(), "CreateComputePipeline") { // the module was valid, but is not laid out as ours are
		return nil
	}
	return err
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
