package wgsl

import (
	"fmt"
	"sync"
)

// Kind is the class of a Type.
type Kind uint8

// Kinds up to AbstractFloat are scalars.
const (
	Bool Kind = iota
	I32
	U32
	F32
	AbstractInt
	AbstractFloat
	Vector
	Matrix
	Array
	Struct
	Atomic
	Pointer
)

// Type is a WGSL type. Within one Shader, equal types are the same pointer. Sizes are in 32-bit words.
type Type struct {
	Kind Kind
	// Elem is a component, column, element or pointee.
	Elem *Type
	// Count is the number of Elems; 0 for an array whose length comes from its buffer.
	Count   int
	Members []Member
	Size    int
	Align   int

	name      string
	space     string // of a pointer
	writable  bool   // of a pointer
	parts     int    // scalars in a value
	depth     int
	hasBool   bool
	hasAtomic bool
	unsized   bool // it is, or ends in, an array whose length comes from its buffer

	leavesOnce sync.Once
	leaves     []Leaf
}

// Member is a field of a struct.
type Member struct {
	Name   string
	Type   *Type
	Offset int

	firstPart int
	builtin   string
}

// Leaf is one scalar in a type's memory layout.
type Leaf struct {
	Kind   Kind
	Offset int
}

func scalarType(kind Kind, name string) *Type {
	return &Type{Kind: kind, name: name, Size: 1, Align: 1, parts: 1, hasBool: kind == Bool}
}

var (
	boolType          = scalarType(Bool, "bool")
	i32Type           = scalarType(I32, "i32")
	u32Type           = scalarType(U32, "u32")
	f32Type           = scalarType(F32, "f32")
	abstractIntType   = scalarType(AbstractInt, "abstract-int")
	abstractFloatType = scalarType(AbstractFloat, "abstract-float")
)

func (t *Type) String() string {
	if t == nil {
		return "no value"
	}
	switch t.Kind {
	case Vector:
		return fmt.Sprintf("vec%d<%s>", t.Count, t.Elem)
	case Matrix:
		return fmt.Sprintf("mat%dx%d<%s>", t.Count, t.Elem.Count, t.Elem.Elem)
	case Array:
		if t.Count == 0 {
			return fmt.Sprintf("array<%s>", t.Elem)
		}
		return fmt.Sprintf("array<%s, %d>", t.Elem, t.Count)
	case Atomic:
		return fmt.Sprintf("atomic<%s>", t.Elem)
	case Pointer:
		if t.space == "storage" && t.writable {
			return fmt.Sprintf("ptr<storage, %s, read_write>", t.Elem)
		}
		return fmt.Sprintf("ptr<%s, %s>", t.space, t.Elem)
	}
	return t.name
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// Stride is the distance between two values of the type in an array.
func (t *Type) Stride() int { return roundUp(t.Size, t.Align) }

// Leaves lists the scalars of a type of fixed size, in order.
func (t *Type) Leaves() []Leaf {
	t.leavesOnce.Do(func() {
		add := func(inner *Type, offset int) {
			for _, leaf := range inner.Leaves() {
				t.leaves = append(t.leaves, Leaf{leaf.Kind, offset + leaf.Offset})
			}
		}
		if t.isScalar() {
			t.leaves = []Leaf{{t.Kind, 0}}
		}
		for _, m := range t.Members {
			add(m.Type, m.Offset)
		}
		for i := range t.Count {
			add(t.Elem, i*t.Elem.Stride())
		}
	})
	return t.leaves
}

func (t *Type) isScalar() bool { return t.Kind <= AbstractFloat }

func (t *Type) isScalarOrVector() bool { return t.Kind <= Vector }

// scalar is the innermost type of a vector, matrix or array.
func (t *Type) scalar() *Type {
	for t.Kind == Vector || t.Kind == Matrix || t.Kind == Array {
		t = t.Elem
	}
	return t
}

func (t *Type) isAbstract() bool { k := t.scalar().Kind; return k == AbstractInt || k == AbstractFloat }

func (t *Type) isFloat() bool { k := t.scalar().Kind; return k == F32 || k == AbstractFloat }

func (t *Type) isInteger() bool {
	k := t.scalar().Kind
	return k == I32 || k == U32 || k == AbstractInt
}

func (t *Type) isNumeric() bool { return t.isFloat() || t.isInteger() }

// constructible types are those whose values can be made, copied and passed.
func (t *Type) constructible() bool { return t.Kind != Pointer && !t.hasAtomic && !t.unsized }

type typeKey struct {
	kind     Kind
	elem     *Type
	count    int
	space    string
	writable bool
}

// typeTable makes each composite type once.
type typeTable map[typeKey]*Type

func (table typeTable) get(key typeKey) *Type {
	if t := table[key]; t != nil {
		return t
	}
	elem := key.elem
	t := &Type{
		Kind: key.kind, Elem: elem, Count: key.count, space: key.space, writable: key.writable,
		Size: key.count * elem.Stride(), Align: elem.Align, parts: key.count * elem.parts, depth: elem.depth + 1,
		hasBool: elem.hasBool, hasAtomic: elem.hasAtomic || key.kind == Atomic, unsized: key.kind == Array && key.count == 0,
	}
	if key.kind == Vector {
		t.Align = roundUp(key.count, 2)
	}
	table[key] = t
	return t
}

func (table typeTable) of(kind Kind, elem *Type, count int) *Type {
	return table.get(typeKey{kind: kind, elem: elem, count: count})
}

// withScalar is a type of the same shape, built on another scalar.
func (table typeTable) withScalar(t, scalar *Type) *Type {
	if t.Kind == Vector || t.Kind == Matrix || t.Kind == Array {
		return table.of(t.Kind, table.withScalar(t.Elem, scalar), t.Count)
	}
	return scalar
}

// converts reports whether one scalar type becomes another without being asked.
func converts(from, to *Type) bool {
	return from == to || from.Kind == AbstractInt && to.isScalar() && to.Kind != Bool || from.Kind == AbstractFloat && to.Kind == F32
}
