package wgsl

import (
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl/internal/syntax"
)

// linkage is what a shader takes from outside its source: overrides from memory, and functions from other shaders.
type linkage struct {
	live       []string
	liveMemory *ir.Memory
	frozen     map[string]bool
	linked     map[string]*ir.Func
}

// ReadLive makes code read some overrides from memory, a word each, wherever WGSL needs no constant. No result changes.
func (s *Shader) ReadLive(names []string, memory *ir.Memory) {
	s.c.live, s.c.liveMemory = names, memory
}

// Word is an override's value as ReadLive expects it.
func (s *Shader) Word(override string) uint32 {
	return s.c.globals[s.c.module.decls[override]].value.word().Imm
}

// Frozen holds the overrides whose values have gone into code or into a result of Eval.
func (s *Shader) Frozen() map[string]bool { return s.c.frozen }

func (c *compiler) override(d *syntax.Decl, pos source.Pos) value {
	v, slot := c.global(d, pos).value, slices.Index(c.live, d.Name)
	switch {
	case c.deriving, c.checkOnly && !c.needsConstant:
	case slot < 0 || c.needsConstant:
		c.frozen[d.Name] = true
	case v.typ.Kind == Bool:
		return wordValue(v.typ, runtimePhase, c.b.With(ir.Eq, c.b.Load(c.liveMemory, ir.Word(slot), 0, ir.Yes), int(ir.True)))
	default:
		return wordValue(v.typ, runtimePhase, c.b.Load(c.liveMemory, ir.Word(slot), 0, ir.Yes))
	}
	return v
}

// Link replaces a function's body. Floats that the replacement does not give are zero, and those too many are dropped.
func (s *Shader) Link(name string, f *ir.Func) { s.c.linked[name] = f }

func (c *compiler) callLinked(f *ir.Func, result *Type, args []value) value {
	var words []*ir.Inst
	for _, arg := range args {
		words = append(words, arg.words()...)
	}
	results := c.b.Call(f, func(number int) *ir.Inst { return words[number] })
	return makeValue(result, runtimePhase, func(i int) part {
		if i < len(results) {
			return part{word: results[i]}
		}
		return part{word: ir.Word(0)}
	})
}

// Expression compiles an expression over the module's names and some parameters, such as "i: u32".
// It gives every scalar of the value as a float.
func (s *Shader) Expression(expression, parameters string, bind Binder) (*ir.Func, error) {
	e, err := syntax.ParseExpr(&source.File{Text: expression})
	if err != nil {
		return nil, inExpression(expression, err)
	}
	wrapper, err := syntax.Parse(&source.File{Text: "fn expression(" + parameters + ") {}"})
	if err != nil {
		return nil, err
	}
	c, d := s.c, wrapper.Decls[0]
	f, err := s.inUnit(bind, func() []*ir.Inst {
		c.frame = &frame{module: c.module, decl: d}
		first := 0
		for _, field := range d.Fields {
			t := c.resolveType(field.Type)
			c.declare(field, c.parameter(field.Pos, t, first))
			first += t.parts
		}
		v := c.concrete(e.Pos, c.load(e))
		if v.typ.Kind == Pointer {
			c.fail(e.Pos, "expected numbers, found a pointer")
		}
		words := v.words()
		for i, leaf := range v.typ.Leaves() {
			if leaf.Kind != F32 {
				words[i] = c.castWord(words[i], leaf.Kind, F32)
			}
		}
		return words
	})
	return f, inExpression(expression, err)
}
