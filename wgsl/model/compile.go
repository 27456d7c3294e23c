package model

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/internal/suggest"
	"github.com/twinsim/twinsim/wgsl"
	"github.com/twinsim/twinsim/wgsl/program"
)

// assembler builds a program, pass by pass.
type assembler struct {
	shader  *wgsl.Shader
	program *program.Program
	stage   program.Stage
}

// Compile makes the program for one run. It allocates none of the buffers.
func (m *Model) Compile(settings Settings) (*program.Program, error) {
	shader, err := m.specialise(settings)
	if err != nil {
		return nil, err
	}
	a := &assembler{shader: shader, program: &program.Program{Name: m.Name, Twin: m.Twin, Params: map[string]float64{}, Canvas: -1}}
	for _, o := range shader.Overrides() {
		a.program.Params[o.Name] = o.Value
	}
	if err := a.assemble(&m.file, settings); err != nil {
		if _, placed := errors.AsType[*source.Error](err); !placed {
			err = fmt.Errorf("%s: %w", m.Name, err)
		}
		return nil, err
	}
	return a.program, nil
}

func (a *assembler) assemble(f *file, settings Settings) (err error) {
	if a.program.Given, err = inputsGiven(f, settings); err != nil {
		return err
	}
	if err := a.declareBuffers(f.Buffers); err != nil {
		return err
	}
	view := f.View
	if a.program.Canvas >= 0 {
		view = append([]passSpec{{Entry: "canvas_clear", Over: []expression{"CANVAS_SIDE * CANVAS_SIDE"}}}, view...)
	}
	for stage, passes := range [][]passSpec{program.Setup: f.Setup, program.Step: f.Step, program.View: view} {
		a.stage = program.Stage(stage)
		for _, pass := range passes {
			if pass.Scene && a.program.Given {
				continue
			}
			if err := a.addPass(pass); err != nil {
				return err
			}
		}
	}
	a.addScreen()
	return nil
}

func inputsGiven(f *file, settings Settings) (bool, error) {
	var given, missing []string
	for _, name := range sortedKeys(f.Buffers) {
		switch _, loaded := settings.Loaded[name]; {
		case !f.Buffers[name].Input:
		case loaded:
			given = append(given, name)
		default:
			missing = append(missing, name)
		}
	}
	if given != nil && missing != nil {
		return false, fmt.Errorf("%s must be loaded along with %s", strings.Join(missing, ", "), strings.Join(given, ", "))
	}
	return given != nil, nil
}

func (a *assembler) sizes(expressions []expression) ([]int, error) {
	sizes := make([]int, len(expressions))
	for i, e := range expressions {
		x, err := a.shader.Eval(string(e))
		if err != nil {
			return nil, err
		}
		if sizes[i] = int(min(x, 1<<40)); x < 1 || x != float64(sizes[i]) {
			return nil, fmt.Errorf("the size %s is %s, but must be a whole number from 1 up", e, Number(x))
		}
	}
	return sizes, nil
}

func (a *assembler) buffer(name string) (program.Buffer, error) {
	i := a.program.Find(name)
	if i < 0 {
		var names []string
		for _, b := range a.program.Buffers {
			names = append(names, b.Name)
		}
		return program.Buffer{}, suggest.Unknown("buffer", name, names)
	}
	return a.program.Buffers[i], nil
}

func (a *assembler) bind(b wgsl.Binding) (*ir.Memory, error) {
	if i := a.program.Find(b.Name); i >= 0 {
		return a.program.Buffers[i].Memory, nil
	}
	return nil, fmt.Errorf("%s is not among the model file's [buffers]", b.Name)
}

func (a *assembler) add(pass program.Pass) {
	a.program.Stages[a.stage] = append(a.program.Stages[a.stage], pass)
}

func (a *assembler) addPass(spec passSpec) error {
	kinds := 0
	for _, name := range []string{spec.Entry, spec.Stencil, spec.Scan, spec.Sort, spec.Bin} {
		kinds += min(len(name), 1)
	}
	switch {
	case kinds != 1:
		return errors.New("each pass needs exactly one of entry, stencil, scan, sort and bin")
	case spec.Entry != "":
		return a.addEntry(spec)
	case spec.Stencil != "":
		return a.addStencil(spec.Stencil)
	}
	return a.addLibraryPass(spec)
}

// dispatch compiles an entry point for at least the given invocations, the last axis being x.
func dispatch(shader *wgsl.Shader, entry string, over []int, bind wgsl.Binder) (*ir.Kernel, error) {
	size, err := shader.WorkgroupSize(entry)
	if err != nil {
		return nil, err
	}
	groups := [3]int{1, 1, 1}
	for axis := range over {
		groups[axis] = (over[len(over)-1-axis] + size[axis] - 1) / size[axis]
	}
	return shader.Kernel(entry, groups, bind)
}

func (a *assembler) addEntry(spec passSpec) error {
	if len(spec.Over) < 1 || len(spec.Over) > 3 {
		return fmt.Errorf("pass %s needs `over`, with one to three sizes", spec.Entry)
	}
	over, err := a.sizes(spec.Over)
	if err != nil {
		return fmt.Errorf("pass %s: %w", spec.Entry, err)
	}
	kernel, err := dispatch(a.shader, spec.Entry, over, a.bind)
	if err != nil {
		return err
	}
	uses := kernel.UseCounts()
	if in := kernel.Find(func(in *ir.Inst) bool {
		return in.Op == ir.Atomic && in.Kind != ir.AtomicLoad && uses[in.ID] > 0
	}); in != nil && !spec.Unordered {
		return &source.Error{Pos: in.Pos, Message: "the result of this atomic depends on the order of invocations; " +
			"find each element's place with a scan pass, or set `unordered = true` on the pass"}
	}
	if in := kernel.Find(func(in *ir.Inst) bool {
		return in.Op != ir.Load && in.Mem != nil && in.Mem.Space == ir.Storage && a.program.Buffers[in.Mem.Buffer].Role == program.State
	}); in != nil && a.stage == program.View {
		return &source.Error{Pos: in.Pos, Message: "a view pass may not change " + in.Mem.Name + ", which is state"}
	}
	a.add(program.Pass{Kernel: kernel})
	return nil
}
