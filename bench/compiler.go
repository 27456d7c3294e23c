package bench

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"path"
	"runtime/debug"
	"strings"

	"github.com/twinsim/twinsim/cpuref/vector"
	"github.com/twinsim/twinsim/gpu"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/sim"
	"github.com/twinsim/twinsim/sim/data"
	"github.com/twinsim/twinsim/wgsl/model"
)

// dispatchOf follows a shader's first line, which gives its workgroups and then random contents for each binding.
func dispatchOf(name string) (model.Dispatch, arrays) {
	text := string(must(files.ReadFile(name)))
	d, inputs, random := model.Dispatch{Source: &source.File{Name: name, Text: text}, Groups: [3]int{1, 1, 1}}, arrays{}, rand.New(rand.NewPCG(1, 1))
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
		inputs[binding] = data.Of(words)
	}
	return d, inputs
}

// compiler times compiling, from text to machine code, and then the code beside a software adapter's.
func (s *session) compiler() {
	for _, lines := range pick(s, []int{100}, []int{1000, 10000}, nil) {
		d := model.Dispatch{Source: &source.File{Name: "long.wgsl", Text: longShader(lines)}, Groups: [3]int{100, 1, 1}}
		s.record(fmt.Sprintf("Compiling %d lines", lines), milliseconds, s.alternate(func() float64 {
			debug.FreeOSMemory() // as in a new process
			return seconds(func() { must(vector.Device{}.Load(s.ctx, must(d.Compile()))).Close() })
		})[0])
	}
	const lavapipe = "llvmpipe"
	connection, err := gpu.Connect(s.ctx, lavapipe)
	if err != nil {
		fmt.Fprintln(s.Log, "lavapipe is left out:", err)
		return
	}
	connection.Close()
	names := must(fs.Glob(files, "shaders/*.wgsl"))
	for _, name := range pick(s, []string{"shaders/life.wgsl"}, names, nil) {
		s.work(func() {
			dispatch, inputs := dispatchOf(name)
			var runs []*sim.Run
			for _, options := range []sim.Options{{Backend: sim.CPU}, {Backend: sim.GPU, Inexact: true}, {Backend: sim.GPU}} {
				options.Load, options.Adapter = inputs, lavapipe
				run := must(sim.OpenKernel(s.ctx, dispatch, options))
				runs, s.cleanups = append(runs, run), append(s.cleanups, run.Close)
				check(run.Step(s.ctx, 2))
			}
			require(must(runs[0].Hash(s.ctx)) == must(runs[2].Hash(s.ctx)), "%s gives other bits on lavapipe", name)
			figures := s.alternate(s.stepping(runs[0]), s.stepping(runs[1]))
			s.compare("`"+path.Base(name)+"`", milliseconds, figures[0], "lavapipe, inexact", figures[1], 0)
		})
	}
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
