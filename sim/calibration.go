package sim

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/safefile"
	"github.com/twinsim/twinsim/wgsl/program"
)

// calibration is a backend's time to reach step 0, and samples of its time for a step, in seconds.
type calibration struct {
	SetUp float64   `json:"set_up"`
	Steps []float64 `json:"steps"`
}

// calibrationKey covers the machine, the driver, this build, and the model at its size.
func calibrationKey(device gpu.Device, recipe Recipe, p *program.Program) string {
	host, _ := os.Hostname()
	build, _ := debug.ReadBuildInfo()
	return hashJSON(host, device.Name, device.Driver, device.Lowering.Name, build, recipe.Sources.Texts, p.Params, p.Given)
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
