package sim

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/safefile"
	"github.com/twinsim/twinsim/wgsl/model"
)

// calibration is a backend's time to reach step 0, and samples of its time for a step and a frame, in seconds.
type calibration struct {
	SetUp  float64   `json:"set_up"`
	Steps  []float64 `json:"steps"`
	Frames []float64 `json:"frames,omitempty"`
}

// calibrationKey covers the machine, the driver, this build, and the model at its size.
func (q gpuRequest) calibrationKey(device gpu.Device) string {
	host, _ := os.Hostname()
	build, _ := debug.ReadBuildInfo()
	return hashJSON(host, device.Name, device.Driver, device.Lowering.Name, build, cmp.Or(q.model, &model.Model{}).Bundle.Texts, q.program.Params, q.program.Given,
		q.options.FrameEvery > 0, q.options.Resolution)
}

func calibrationFile(key string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "twinsim", "calibration", key[:32]+".json"), err
}

func readCalibration(key string) (c calibration, found bool) {
	name, err := calibrationFile(key)
	if err != nil {
		return c, false
	}
	text, err := os.ReadFile(name)
	return c, err == nil && json.Unmarshal(text, &c) == nil && len(c.Steps) > 0
}

// writeCalibration may fail: the next run then measures again.
func writeCalibration(key string, c calibration) {
	if name, err := calibrationFile(key); err == nil && os.MkdirAll(filepath.Dir(name), 0o755) == nil {
		_ = safefile.Write(name, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
	}
}
