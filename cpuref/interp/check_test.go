package interp_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/twinsim/twinsim/cpuref/interp"
	"github.com/twinsim/twinsim/internal/testbed"
)

const declarations = `@group(0) @binding(0) var<storage, read_write> data: array<f32, 16>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
var<workgroup> tile: array<f32, 8>;
var<workgroup> tickets: atomic<u32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
`

func run(t *testing.T, d interp.Device, body string) error {
	trial, err := testbed.Kernel(declarations+body+"\n}", [3]int{2, 1, 1}, nil)
	require.NoError(t, err)
	_, err = testbed.Start(t, d, trial)
	return err
}

func TestPlantedFaultsAreFound(t *testing.T) {
	for name, body := range map[string]string{
		"two writers":                "data[id.x / 2] = f32(id.x); // race: step 1, invocation (1,0,0) writes data[0], which invocation (0,0,0) writes",
		"a neighbour read in place":  "data[id.x] = data[(id.x + 1) % 16] + 1; // race: step 1, invocation (1,0,0) writes data[1], which invocation (0,0,0) reads",
		"a plain sum":                "data[0] += 1; // race: step 1, invocation (1,0,0) reads data[0]",
		"a missing barrier":          "tile[i] = 1;\ndata[id.x] = tile[(i + 7) % 8]; // race: step 1, invocation (1,0,0) reads tile[0]",
		"a missing second barrier":   "tile[i] = 1; workgroupBarrier(); let x = tile[7 - i];\ntile[i] = x + 1; // race: step 1, invocation (4,0,0) writes tile[4]",
		"a barrier across groups":    "data[id.x] = 1; storageBarrier();\nif id.x == 8 { tile[0] = data[0]; } // race: step 1, invocation (8,0,0) reads data[0]",
		"a write past storage":       "data[id.x + 1] = 1; // out of bounds: step 1, invocation (15,0,0) writes data at index 16, where the length is 16",
		"a read before storage":      "tile[i] = data[i32(id.x) - 1]; // out of bounds: step 1, invocation (0,0,0) reads data at index -1",
		"past workgroup memory":      "tile[id.x] = 1; // out of bounds: step 1, invocation (8,0,0) writes tile at index 8",
		"past a local array":         "var few: array<f32, 3>;\ndata[id.x] = few[i]; // out of bounds: step 1, invocation (3,0,0) reads few at index 3",
		"past a vector":              "let v = vec2(f32(i));\ndata[id.x] = v[i]; // out of bounds: step 1, invocation (2,0,0) reads",
		"zero over zero":             "let d = f32(id.x) - 5;\ndata[id.x] = d / d; // NaN: step 1, invocation (5,0,0) stores the first NaN, in data[5]",
		"a negative root":            "tile[i] = sqrt(2 - f32(i)); // NaN: step 1, invocation (3,0,0) stores the first NaN, in tile[3]",
		"append by atomicAdd":        "data[atomicAdd(&count, 1)] = f32(id.x); // order: step 1, invocation (0,0,0) leaves data[0] as 0, but it is 15",
		"the last exchange wins":     "atomicExchange(&count, id.x); // order: step 1",
		"tickets within a workgroup": "data[id.x] = f32(atomicAdd(&tickets, 1)); // order: step 1",
	} {
		t.Run(name, func(t *testing.T) {
			findings, found := errors.AsType[interp.Findings](run(t, interp.Device{Check: true}, body))
			require.True(t, found)
			before, expected, _ := strings.Cut(declarations+body, "// ")
			assert.Regexp(t, fmt.Sprintf(`test.wgsl:%d:\d+: %s`, 1+strings.Count(before, "\n"), regexp.QuoteMeta(expected)), findings.Error())
		})
	}
}

func TestOrderFreeCodeIsLeftAlone(t *testing.T) {
	assert.NoError(t, run(t, interp.Device{Check: true}, `
		tile[i] = f32(id.x); workgroupBarrier();
		if id.x > 0 { data[id.x] = tile[7 - i]; }
		if id.x % 3 == 0 { data[0] = 1; }
		atomicAdd(&count, i);`))
}

func TestTraceShowsOneInvocation(t *testing.T) {
	var trace strings.Builder
	require.NoError(t, run(t, interp.Device{Trace: &trace, Traced: [3]uint32{9}}, "let v = vec2(f32(i), 0.5);\ndata[id.x] = v.x + v.y;"))
	assert.Contains(t, trace.String(), "invocation (9,0,0)")
	assert.Contains(t, trace.String(), "test.wgsl:6: v = (1, 0.5)\n")
	assert.Regexp(t, `test.wgsl:7: data.* = 1.5\n$`, trace.String())
}
