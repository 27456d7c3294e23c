//go:build linux

package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/twinsim/twinsim/gpu"
)

func TestACardWithCUDAButNoVulkanIsExplained(t *testing.T) {
	assert.Contains(t, advice(gpu.Survey{CUDACards: 1}, ""), "NVIDIA_DRIVER_CAPABILITIES")
	assert.Contains(t, advice(gpu.Survey{CUDACards: 1}, "nvidia_icd.json"), "export VK_DRIVER_FILES=nvidia_icd.json")
	assert.Contains(t, advice(gpu.Survey{}, ""), "mesa-vulkan-drivers")
}
