package wgsl

import (
	"fmt"
	"strings"

	"github.com/twinsim/twinsim/wgsl/internal/syntax"
)

const (
	// MaxWords is the largest size of a type or a buffer.
	MaxWords     = 1<<31 - 64
	maxTypeDepth = 32
)

// shape is a predeclared name of a vector or matrix type, such as vec3 or mat2x4f.
type shape struct {
	columns, rows int // no columns for a vector
	scalar        *Type
}

var scalarNames = map[string]*Type{"bool": boolType, "i32": i32Type, "u32": u32Type, "f32": f32Type}

var shapes = func() map[string]shape {
	all := map[string]shape{}
	for rows := 2; rows <= 4; rows++ {
		for suffix, scalar := range map[string]*Type{"": nil, "f": f32Type, "i": i32Type, "u": u32Type} {
			all[fmt.Sprintf("vec%d%s", rows, suffix)] = shape{0, rows, scalar}
			for columns := 2; columns <= 4 && (scalar == nil || scalar == f32Type); columns++ {
				all[fmt.Sprintf("mat%dx%d%s", columns, rows, suffix)] = shape{columns, rows, scalar}
			}
		}
	}
	return all
}()

func (c *compiler) shaped(s shape, scalar *Type) *Type {
	t := c.types.of(Vector, scalar, s.rows)
	if s.columns > 0 {
		t = c.types.of(Matrix, t, s.columns)
	}
	return t
}

// unsupportedFeature names the part of WGSL that an unknown name belongs to, if any.
func unsupportedFeature(name string) string {
	_, halfShape := shapes[strings.TrimSuffix(name, "h")]
	switch {
	case strings.HasPrefix(name, "texture"), strings.HasPrefix(name, "sampler"):
		return "textures and samplers are not supported; keep the data in a storage buffer"
	case name == "f16", halfShape && strings.HasSuffix(name, "h"):
		return "f16 is not supported; use f32"
	case strings.HasPrefix(name, "subgroup"), name == "num_subgroups", strings.HasPrefix(name, "quadSwap"), name == "quadBroadcast":
		return "subgroups are not supported, because their width differs between devices; use workgroup memory"
	case strings.HasPrefix(name, "dpd"), strings.HasPrefix(name, "fwidth"):
		return "derivatives belong to fragment shaders, which are not supported"
	}
	return ""
}

// resolveType gives the type that an expression names.
func (c *compiler) resolveType(e *syntax.Expr) *Type {
	if e.Kind != syntax.Name {
		c.fail(e.Pos, "expected a type")
	}
	t := c.lookupType(e)
	if t == nil {
		if c.local(e.Text) != nil || c.declared(e.Text) != nil {
			c.fail(e.Pos, "%s is not a type", e.Text)
		}
		c.unknown(e, "type")
	}
	if t.depth > maxTypeDepth {
		c.fail(e.Pos, "types nest more than %d deep", maxTypeDepth)
	}
	return t
}

// lookupType returns nil if the name is not that of a type.
func (c *compiler) lookupType(e *syntax.Expr) *Type {
	if c.local(e.Text) != nil {
		return nil
	}
	if d := c.declared(e.Text); d != nil {
		if d.Keyword != "struct" && d.Keyword != "alias" {
			return nil
		}
		c.templateArity(e, 0, 0)
		return c.global(d, e.Pos).typ
	}
	if t := scalarNames[e.Text]; t != nil {
		c.templateArity(e, 0, 0)
		return t
	}
	if s, ok := shapes[e.Text]; ok {
		return c.shapeType(e, s)
	}
	switch e.Text {
	case "array":
		return c.arrayType(e)
	case "atomic":
		c.templateArity(e, 1, 1)
		elem := c.resolveType(e.Template[0])
		if elem != i32Type && elem != u32Type {
			c.fail(e.Pos, "an atomic holds i32 or u32, not %s", elem)
		}
		return c.types.of(Atomic, elem, 1)
	case "ptr":
		c.templateArity(e, 2, 3)
		space, writable := c.addressSpace(append(e.Template[:1:1], e.Template[2:]...))
		return c.pointerTo(c.storableType(e.Template[1]), space, writable)
	}
	return nil
}

func (c *compiler) pointerTo(t *Type, space string, writable bool) *Type {
	return c.types.get(typeKey{kind: Pointer, elem: t, space: space, writable: writable})
}

func (c *compiler) storableType(e *syntax.Expr) *Type {
	t := c.resolveType(e)
	if t.Kind == Pointer {
		c.fail(e.Pos, "a pointer cannot be stored")
	}
	return t
}

func (c *compiler) templateArity(e *syntax.Expr, least, most int) {
	switch n := len(e.Template); {
	case n < least:
		c.fail(e.Pos, "%s needs %d template arguments in <…>", e.Text, least)
	case n > most:
		c.fail(e.Pos, "%s takes at most %d template arguments", e.Text, most)
	}
}

func (c *compiler) shapeType(e *syntax.Expr, s shape) *Type {
	if s.scalar != nil {
		c.templateArity(e, 0, 0)
		return c.shaped(s, s.scalar)
	}
	c.templateArity(e, 1, 1)
	scalar := c.resolveType(e.Template[0])
	if !scalar.isScalar() || s.columns > 0 && scalar != f32Type {
		c.fail(e.Template[0].Pos, "%s cannot hold %s", e.Text, scalar)
	}
	return c.shaped(s, scalar)
}

func (c *compiler) arrayType(e *syntax.Expr) *Type {
	c.templateArity(e, 1, 2)
	elem, count := c.storableType(e.Template[0]), 0
	if elem.unsized {
		c.fail(e.Pos, "the elements of an array need a fixed size")
	}
	if len(e.Template) == 2 {
		if count = c.integer(e.Template[1], overridePhase); count < 1 {
			c.fail(e.Template[1].Pos, "an array needs at least one element, not %d", count)
		}
	}
	if count > MaxWords/elem.Stride() {
		c.fail(e.Pos, "this array is larger than 8 GiB")
	}
	return c.types.of(Array, elem, count)
}

// addressSpace reads `<space>` or `<space, access>`.
func (c *compiler) addressSpace(template []*syntax.Expr) (space string, writable bool) {
	space = template[0].Text
	switch space {
	case "function", "private", "workgroup", "uniform", "storage":
	default:
		c.fail(template[0].Pos, "expected an address space: function, private, workgroup, uniform or storage")
	}
	if len(template) == 1 {
		return space, space != "uniform" && space != "storage"
	}
	access := template[1].Text
	if space != "storage" || len(template) > 2 || access != "read" && access != "read_write" {
		c.fail(template[1].Pos, "only storage takes an access mode, which is read or read_write")
	}
	return space, access == "read_write"
}

func (c *compiler) structType(d *syntax.Decl) *Type {
	if len(d.Fields) == 0 {
		c.fail(d.Pos, "a struct needs at least one member")
	}
	t := &Type{Kind: Struct, name: d.Name, Align: 1}
	seen := map[string]bool{}
	for _, field := range d.Fields {
		if seen[field.Name] {
			c.fail(field.Pos, "%s has two members called %s", d.Name, field.Name)
		}
		seen[field.Name] = true
		member := c.storableType(field.Type)
		if t.unsized || member.unsized && member.Kind != Array {
			c.fail(field.Pos, "an array without a length can only be the last member of the outermost struct")
		}
		size, align := c.memberLayout(field, member)
		t.addMember(field.Name, member, size, align).builtin = c.builtinName(field)
		if t.Size > MaxWords {
			c.fail(field.Pos, "this struct is larger than 8 GiB")
		}
	}
	t.Size = roundUp(t.Size, t.Align)
	return t
}

func (t *Type) addMember(name string, member *Type, size, align int) *Member {
	offset := roundUp(t.Size, align)
	t.Members = append(t.Members, Member{Name: name, Type: member, Offset: offset, firstPart: t.parts})
	t.Size, t.Align, t.parts, t.depth = offset+size, max(t.Align, align), t.parts+member.parts, max(t.depth, member.depth+1)
	t.hasBool, t.hasAtomic, t.unsized = t.hasBool || member.hasBool, t.hasAtomic || member.hasAtomic, member.unsized
	return &t.Members[len(t.Members)-1]
}

func (c *compiler) memberLayout(field *syntax.Decl, t *Type) (size, align int) {
	size, align = t.Size, t.Align
	if a := field.Attributes.Find("size"); a != nil {
		bytes := c.attributeValue(a)
		if size = (bytes + 3) / 4; bytes < 4*t.Size || t.unsized {
			c.fail(a.Pos, "@size(%d) does not fit %s", bytes, t)
		}
	}
	if a := field.Attributes.Find("align"); a != nil {
		bytes := c.attributeValue(a)
		if align = bytes / 4; bytes&(bytes-1) != 0 || align < t.Align {
			c.fail(a.Pos, "@align must be a power of two, and at least %d for %s", 4*t.Align, t)
		}
	}
	return size, align
}

func (c *compiler) attributeValue(a *syntax.Attribute) int {
	if len(a.Args) != 1 {
		c.fail(a.Pos, "@%s takes one argument", a.Name)
	}
	n := c.integer(a.Args[0], constPhase)
	if n < 0 || n > MaxWords {
		c.fail(a.Pos, "@%s(%d) is out of range", a.Name, n)
	}
	return n
}

func (c *compiler) builtinName(d *syntax.Decl) string {
	a := d.Attributes.Find("builtin")
	if a == nil {
		return ""
	}
	if len(a.Args) != 1 || a.Args[0].Kind != syntax.Name {
		c.fail(a.Pos, "@builtin takes one name")
	}
	return a.Args[0].Text
}
