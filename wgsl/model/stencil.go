package model

import (
	"fmt"
	"slices"

	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl"
	"github.com/twinsim/twinsim/wgsl/program"
)

const maxStencilRadius = 4

// stencilRadius reads the radius off a cell function's signature, or gives -1 if that is not
// fn(near: array<array<Cell, N>, N>) -> Cell, with N odd and perhaps a second parameter of type vec2u.
func stencilRadius(params []*wgsl.Type, cell *wgsl.Type) int {
	if len(params) < 1 || len(params) > 2 || len(params) == 2 && params[1].String() != "vec2<u32>" || cell == nil || cell.Kind != wgsl.Struct {
		return -1
	}
	rows := params[0]
	if rows.Kind != wgsl.Array || rows.Elem.Kind != wgsl.Array || rows.Elem.Elem != cell || rows.Count != rows.Elem.Count || rows.Count%2 == 0 {
		return -1
	}
	return rows.Count / 2
}

func (a *assembler) addStencil(name string) error {
	params, cell, err := a.shader.Signature(name)
	if err != nil {
		return err
	}
	s := &program.Stencil{Radius: stencilRadius(params, cell)}
	if s.Radius < 0 || s.Radius > maxStencilRadius {
		return fmt.Errorf("stencil %s must be `fn %[1]s(near: array<array<Cell, 3>, 3>) -> Cell`, where the members of Cell name buffers; "+
			"3 may be any odd size up to %d, and `at: vec2u` may follow", name, 2*maxStencilRadius+1)
	}
	var floats []bool
	for _, member := range cell.Members {
		field, err := a.buffer(member.Name)
		if err != nil {
			return fmt.Errorf("stencil %s: %w", name, err)
		}
		if len(s.Fields) == 0 && len(field.Shape) == 2 {
			s.Height, s.Width = field.Shape[0], field.Shape[1]
		}
		if !slices.Equal(field.Shape, []int{s.Height, s.Width}) || field.Stride != 1 || member.Type.Size != 1 || field.Scalars[0].Kind != member.Type.String()[0] {
			return fmt.Errorf("stencil %s: buffer %s must be a 2-D array of %s, of the same shape as the other fields", name, field.Name, member.Type)
		}
		s.Fields, s.Spares = append(s.Fields, field.Memory), append(s.Spares, a.scratch("(next "+field.Name+")", field.Words))
		floats = append(floats, member.Type.Kind == wgsl.F32 && !field.AllowNonFinite)
	}
	raw, err := a.shader.Function(name, a.bind)
	if err != nil {
		return err
	}
	if in := raw.Find(func(in *ir.Inst) bool {
		return in.Op == ir.Barrier || in.Mem != nil && in.Mem.Space < ir.Private && (in.Op != ir.Load || slices.Contains(s.Fields, in.Mem))
	}); in != nil {
		return &source.Error{Pos: in.Pos, Message: "a stencil reads its fields through its parameter, and writes nothing but its result"}
	}
	s.Cell = raw
	plain := s.Plain(name, floats)
	s.Cell = ir.Optimize(raw, ir.Tuning{})
	a.add(program.Pass{Kernel: plain, Stencil: s})
	return nil
}
