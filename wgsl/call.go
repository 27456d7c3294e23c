package wgsl

import (
	"strings"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl/internal/syntax"
)

// frame is the state of one function while its body is compiled.
type frame struct {
	module *Module
	decl   *syntax.Decl // nil at module scope
	// generic library functions take any types, and keep abstract numbers abstract.
	generic bool
	// callSite is the user's code that led into the builtin library.
	callSite source.Pos

	resultType *Type
	result     value
	resultVars []*ir.Var
	returned   *ir.Var
	continued  *ir.Var // of the innermost loop
	leftSwitch *ir.Var // of the innermost switch, unless a loop lies within it
	continuing bool
}

func typeList(values []value) string {
	const shown = 8
	var names []string
	for _, v := range values[:min(len(values), shown)] {
		names = append(names, v.typ.String())
	}
	if len(values) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

func (c *compiler) arity(e *syntax.Expr, n int) {
	if len(e.Args) != n {
		c.fail(e.Pos, "%s takes %d arguments, not %d", e.Text, n, len(e.Args))
	}
}

func (c *compiler) call(e *syntax.Expr) value {
	args := make([]value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = c.load(arg)
	}
	c.at(e.Pos)
	d := c.declared(e.Text)
	if c.local(e.Text) != nil || d != nil && d.Keyword != "fn" && d.Keyword != "struct" && d.Keyword != "alias" {
		c.fail(e.Pos, "%s is not a function", e.Text)
	}
	if d != nil && d.Keyword == "fn" {
		c.templateArity(e, 0, 0)
		c.arity(e, len(d.Fields))
		if c.inLibrary() {
			return c.callLibrary(e.Pos, d.Name, args...)
		}
		return c.callFunction(e, d, args)
	}
	if d == nil {
		if t := c.inferredType(e, args); t != nil {
			return c.construct(e, t, args)
		}
	}
	if t := c.lookupType(e); t != nil {
		return c.construct(e, t, args)
	}
	return c.builtin(e, args)
}

func (c *compiler) callFunction(e *syntax.Expr, d *syntax.Decl, args []value) value {
	if c.frame.decl == nil {
		c.fail(e.Pos, "%s cannot be called outside a function", e.Text)
	}
	if d.Attributes.Find("compute") != nil {
		c.fail(e.Pos, "%s is an entry point, and cannot be called", e.Text)
	}
	f := c.global(d, e.Pos)
	for i, t := range f.params {
		args[i] = c.coerce(e.Args[i].Pos, args[i], t).atRuntime()
	}
	if c.checkOnly {
		return c.standIn(e.Pos, f.typ)
	}
	if linked := c.linked[d.Name]; linked != nil {
		return c.callLinked(linked, f.typ, args)
	}
	return c.inline(&frame{module: c.module, decl: d, resultType: f.typ}, args)
}

// standIn is the result of a call that is checked but not compiled.
func (c *compiler) standIn(pos source.Pos, t *Type) value {
	if t == nil {
		return value{}
	}
	return c.parameter(pos, t, 0)
}

// callLibrary calls a function of the builtin library. On constants it gives a constant.
func (c *compiler) callLibrary(pos source.Pos, name string, args ...value) value {
	library := builtinLibrary()
	d := library.decls[name]
	callee := &frame{module: library, decl: d, callSite: c.userPos(pos), generic: strings.HasSuffix(name, "_any")}
	if callee.generic {
		return c.inline(callee, args)
	}
	caller := c.frame
	c.frame = callee
	callee.resultType = c.resolveType(d.Type)
	inputs := make([]value, len(args))
	for i, field := range d.Fields {
		inputs[i] = c.coerce(pos, args[i], c.resolveType(field.Type)).atRuntime()
	}
	c.frame = caller
	switch phase := latest(args...); {
	case phase < runtimePhase:
		outer := c.b
		c.b = &ir.Builder{}
		checkOnly := c.checkOnly
		c.checkOnly = false
		folded := ir.Optimize(c.b.Finish(c.inline(callee, inputs).words()...), ir.Tuning{Evaluate: true}).Results
		c.b, c.checkOnly = outer, checkOnly
		return c.requireFinite(pos, makeValue(callee.resultType, phase, func(i int) part { return part{word: folded[i]} }), args...)
	case c.checkOnly:
		return c.standIn(pos, callee.resultType)
	}
	return c.inline(callee, inputs)
}

// inline compiles a function's body in place.
func (c *compiler) inline(callee *frame, args []value) value {
	const maxCallDepth = 1000
	d, caller := callee.decl, c.frame
	if c.callDepth++; c.callDepth > maxCallDepth {
		c.fail(d.Pos, "calls nest more than %d deep", maxCallDepth)
	}
	c.frame = callee
	scope := c.openScope()
	for i, field := range d.Fields {
		c.declare(field, args[i])
	}
	if d.ReturnsEarly {
		callee.returned = c.b.Declare(ir.No)
		if callee.resultType != nil {
			for _, word := range c.zero(d.Pos, callee.resultType).words() {
				callee.resultVars = append(callee.resultVars, c.b.Declare(word))
			}
		}
	}
	if c.statements(d.Body)&goesOn != 0 && d.Type != nil {
		c.fail(d.Pos, "%s can end without returning a value", d.Name)
	}
	if callee.resultVars != nil {
		callee.result = makeValue(callee.resultType, runtimePhase, func(i int) part { return part{word: c.b.Get(callee.resultVars[i])} })
	}
	c.closeScope(scope)
	c.frame = caller
	c.callDepth--
	return callee.result
}
