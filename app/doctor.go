package app

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/machine"
)

// WriteDiagnosis says what a machine has, what it lacks, and the command that supplies it.
func WriteDiagnosis(w io.Writer, s gpu.Survey) error {
	t := table(w)
	fmt.Fprintf(t, "cpu\t%v, %s of memory\n", vector.Device{}, humanize.IBytes(uint64(machine.Memory())))
	if s.Problem == nil {
		fmt.Fprintf(t, "wgpu-native\t%s at %s\n", gpu.LibraryVersion, s.Library)
	} else {
		fmt.Fprintf(t, "wgpu-native\t%v\n", s.Problem)
	}
	for i, a := range s.Adapters {
		fmt.Fprintf(t, "adapter %d\t%v (%s, %s)", i, a, a.Driver, a.API)
		if i < len(s.Withheld) && s.Withheld[i] != "" {
			fmt.Fprint(t, ", which may not be used: ", s.Withheld[i])
		}
		fmt.Fprintln(t)
	}
	if s.CUDACards > 0 {
		fmt.Fprintf(t, "cuda\tsees %d of this machine's cards\n", s.CUDACards)
	}
	fmt.Fprintln(t, "\n"+advice(s, nvidiaManifest()))
	return t.Flush()
}

// nvidiaManifest finds a Vulkan driver that containers mount where the loader does not look.
func nvidiaManifest() string {
	found, _ := filepath.Glob("/usr/local/nvidia/*/vulkan/icd.d/nvidia_icd.json")
	return strings.Join(found[:min(len(found), 1)], "")
}

func advice(s gpu.Survey, manifest string) string {
	hardware, usable := false, false
	for i, a := range s.Adapters {
		hardware, usable = hardware || !a.Software(), usable || !a.Software() && i < len(s.Withheld) && s.Withheld[i] == ""
	}
	switch {
	case s.Problem != nil && s.Adapters == nil:
		return "Everything runs on the CPU. For the GPU, run:\n  twinsim setup"
	case usable:
		return "Ready. `twinsim parity` compares the GPU with the CPU."
	case hardware:
		return "This process was allotted no GPU. Ask the scheduler for one (Slurm: --gpus=1), or set CUDA_VISIBLE_DEVICES."
	case runtime.GOOS != "linux":
		return "No GPU was found, so everything runs on the CPU. If there is one, update its driver."
	case s.CUDACards == 0:
		return "No GPU was found, so auto stays on the CPU. If there is one, install its Vulkan driver. On Debian or Ubuntu, for AMD, Intel or software:\n" +
			"  sudo apt install libvulkan1 mesa-vulkan-drivers"
	}
	text := "CUDA sees a card, but Vulkan does not. Install the Vulkan loader and what NVIDIA's driver needs; on Debian or Ubuntu:\n" +
		"  sudo apt install libvulkan1 libegl1 libxext6\n"
	if manifest != "" {
		return text + "Then tell the loader where the driver is:\n  export VK_DRIVER_FILES=" + manifest
	}
	return text + "The driver's graphics part must be there too (nvidia-vulkan-icd, or libnvidia-gl-VERSION). In a container, start it with:\n" +
		"  -e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"
}
