package main

import (
	"fmt"
	"io/fs"
	"log"
	"math"
	"math/rand/v2"
	"path"
	"runtime/debug"
	"strings"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/model"
)

// dispatchOf follows a shader's first line, which gives its workgroups and then random contents for each binding.
func dispatchOf(name string) (model.Dispatch, map[string]data.Array) {
	text := string(must(files.ReadFile(name)))
	d, arrays, random := model.Dispatch{Source: &source.File{Name: name, Text: text}, Groups: [3]int{1, 1, 1}}, map[string]data.Array{}, rand.New(rand.NewPCG(1, 1))
	clauses := strings.Split(text[:strings.IndexByte(text, '\n')], ";")
	_, _ = fmt.Sscanf(clauses[0], "// bench: workgroups %d,%d", &d.Groups[0], &d.Groups[1]) // the second is optional
	for _, clause := range clauses[1:] {
		var binding, kind string
		var count int
		must(fmt.Sscan(clause, &binding, &count, &kind))
		words := make([]uint32, count)
		for i := range words {
			if words[i] = random.Uint32(); kind == "floats" {
				words[i] = math.Float32bits(random.Float32())
			}
		}
		arrays[binding] = data.Of(words)
	}
	return d, arrays
}

// againstLavapipe needs VK_DRIVER_FILES to name that driver. Each answer is checked against the driver's exact one.
func againstLavapipe() {
	const steps = 8
	names, product := must(fs.Glob(files, "shaders/*.wgsl")), 1.0
	for _, name := range names {
		dispatch, arrays := dispatchOf(name)
		var runs []*sim.Run
		for _, options := range []sim.Options{{Backend: sim.CPU}, {Backend: sim.GPU, Inexact: true}, {Backend: sim.GPU}} {
			options.Load = arrays
			runs = append(runs, must(sim.OpenKernel(ctx, dispatch, options)))
		}
		timed := func(run *sim.Run) func() float64 {
			return func() float64 { return seconds(func() { check(run.Step(ctx, steps)) }) / steps }
		}
		times := alternate(timed(runs[0]), timed(runs[1]))
		if check(runs[2].Step(ctx, runs[0].Steps())); must(runs[0].Hash(ctx)) != must(runs[2].Hash(ctx)) {
			log.Fatal(name, " gives other bits on the CPU")
		}
		fmt.Printf("%-15s cpu %6.2f ms  lavapipe %7.2f  ratio %.1f\n", strings.TrimSuffix(path.Base(name), ".wgsl"), 1e3*times[0], 1e3*times[1], times[1]/times[0])
		product *= times[1] / times[0]
		for _, run := range runs {
			run.Close()
		}
	}
	fmt.Printf("geometric mean %.1f\n", math.Pow(product, 1/float64(len(names))))
}

// longShader has about so many lines, all of which its entry point uses.
func longShader(lines int) string {
	const linesEach = 10
	var functions, calls strings.Builder
	for i := range lines / linesEach {
		fmt.Fprintf(&functions, `fn stage%d(p: vec3f, i: u32) -> vec3f {
    var q = p * %d.5 + items[i + %[1]d].xyz;
    let d = dot(q, p) / (1 + length(q));
    for (var k = 0u; k < i %% 7; k++) {
        if q.x > d { q = q.yzx - p; } else { q.z += sin(d + f32(k)); }
    }
    let weight = clamp(d, 0.0, %[1]d.25);
    return mix(p, q, weight);
}
`, i, i+1)
		fmt.Fprintf(&calls, "    p = stage%d(p, id.x);\n", i)
	}
	return fmt.Sprintf("@group(0) @binding(0) var<storage, read_write> items: array<vec4f, 65536>;\n%s"+
		"@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n    var p = vec3f(id);\n%s    items[id.x] = vec4(p, 0);\n}\n", &functions, &calls)
}

// compileTimes goes from text to machine code, each time with an empty heap, as in a new process.
func compileTimes() {
	compile := func(lines int) func() float64 {
		d := model.Dispatch{Source: &source.File{Name: "long.wgsl", Text: longShader(lines)}, Groups: [3]int{100, 1, 1}}
		return func() float64 {
			debug.FreeOSMemory()
			return seconds(func() { must(vector.Device{}.Load(ctx, must(d.Compile()))).Close() })
		}
	}
	times := alternate(compile(1000), compile(10000))
	fmt.Printf("1,000 lines %.0f ms  10,000 lines %.0f ms  ratio %.1f\n", 1e3*times[0], 1e3*times[1], times[1]/times[0])
}
