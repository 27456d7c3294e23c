package gpu_test

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/testbed"
	"github.com/twinsim/twinsim/parity"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/wgsl/program"
)

func connect(t *testing.T) gpu.Device {
	testbed.NeedGPU(t)
	connection := testbed.Must(gpu.Connect(t.Context(), ""))
	t.Cleanup(connection.Close)
	return gpu.Device{Connection: connection, Lowering: connection.Ladder()[1]}
}

func TestNagaAgreesOnWhatIsValid(t *testing.T) {
	d := connect(t)
	for file, valid := range map[string]bool{"language": true, "errors": false} {
		for _, c := range testbed.Cases(t, "../wgsl/testdata/"+file+".txtar") {
			err := d.Validate(t, c.Text)
			assert.Equal(t, valid != (c.Notes["naga"] != ""), err == nil, "%s: %v", c.Name, err)
		}
	}
}

func TestBuffersAndDispatchesBeyondTheLimits(t *testing.T) {
	d := connect(t)
	d.MaxBufferBytes, d.MaxGroups = 16<<10, 11
	for name, params := range map[string]testbed.Params{"grayscott": {"width": 131, "height": 70}, "wilderness": {"n": 1300}, "connectome": {"n": 100}} {
		trial := testbed.Must(sim.Trial(testbed.Must(sim.Load(name)), sim.Options{Steps: 12, Params: params}))
		assert.Nil(t, testbed.Must(testbed.Must(parity.Record(t.Context(), vector.Device{}, trial)).Compare(t.Context(), d)), name)
	}
}

func TestEveryKindOfTiling(t *testing.T) {
	d := connect(t)
	for name, c := range map[string]struct {
		model  string
		params testbed.Params
		// Steps, columns and rows of a patch, patches across and down, band, and unrolling.
		shape [7]int
	}{
		"a stream between edges":  {"../examples/wave", testbed.Params{"size": 190}, [7]int{3, 2, 1, 32, 1, 41, 3}},
		"tiles with corners":      {"grayscott", testbed.Params{"width": 67, "height": 45, "stencil": 9}, [7]int{4, 2, 2, 16, 8, 1, 2}},
		"tiles between edges":     {"../examples/heat", testbed.Params{"size": 100}, [7]int{5, 4, 3, 8, 8, 1, 1}},
		"one tile all round":      {"../examples/life", testbed.Params{"size": 18}, [7]int{24, 2, 3, 9, 6, 1, 2}},
		"tiles that march in 3-D": {"../examples/brusselator", testbed.Params{"width": 36, "height": 21, "depth": 17}, [7]int{2, 2, 1, 8, 12, 7, 3}},
	} {
		trial := testbed.Must(sim.Trial(testbed.Must(sim.Load(c.model)), sim.Options{Steps: 31, Params: c.params}))
		assert.Equal(t, testbed.Finish(t, vector.Device{}, trial), testbed.Finish(t, gpu.Tiled{Device: d, Shape: c.shape}, trial), name)
	}
}

func TestAShaderThatDoesNotEndIsAnError(t *testing.T) {
	d := connect(t)
	if !d.Software() {
		t.Skip("this would hang a real GPU")
	}
	trial := testbed.Must(testbed.Kernel(`@group(0) @binding(0) var<storage, read_write> x: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) { while x[i] != 1 { x[i] += 2; } }`, [3]int{1000, 1, 1}, nil))
	in := testbed.Must(d.Load(t.Context(), trial.Program))
	d.Limit = 300 * time.Millisecond
	assert.Regexp(t, "hung|ends loops", in.Run(t.Context(), program.Batch{Stage: program.Step, Count: 1}).Error())
}

func TestInstallFromAnArchive(t *testing.T) {
	testbed.NeedGPU(t)
	path := testbed.Must(gpu.FindLibrary())
	library := testbed.Must(os.ReadFile(path))
	version := []byte{0xb8, 0x00, 0x04, 0x00, 0x1b} // mov eax, 27.0.4.0
	contents := map[string][]byte{"/good.zip": library, "/junk.zip": []byte("junk"), "/old.zip": bytes.ReplaceAll(library, version, []byte{0xb8, 0, 2, 0, 25})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if contents[r.URL.Path] == nil {
			http.NotFound(w, r)
			return
		}
		archive := zip.NewWriter(w)
		testbed.Must(testbed.Must(archive.CreateHeader(&zip.FileHeader{Name: "lib/" + filepath.Base(path)})).Write(contents[r.URL.Path]))
		assert.NoError(t, archive.Close())
	}))
	defer server.Close()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", "")

	installed, err := gpu.Install(t.Context(), server.URL+"/good.zip")
	require.NoError(t, err)
	refusals := map[string]string{"/junk.zip": "junk.zip", "/none.zip": "404"}
	if bytes.Contains(library, version) {
		refusals["/old.zip"] = "is wgpu-native 25.0.2, but twinsim needs 27.0.4"
	}
	for name, message := range refusals {
		_, err := gpu.Install(t.Context(), server.URL+name)
		assert.ErrorContains(t, err, message)
	}
	assert.True(t, bytes.Equal(library, testbed.Must(os.ReadFile(installed))), "a refusal leaves the library that works")

	require.NoError(t, os.Remove(installed))
	_, err = gpu.Install(t.Context(), "")
	assert.ErrorContains(t, err, "twinsim setup --from https://")
}
