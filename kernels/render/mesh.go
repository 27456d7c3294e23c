package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/twinsim/twinsim/internal/suggest"
	"github.com/twinsim/twinsim/wgsl/model"
	"github.com/twinsim/twinsim/wgsl/program"
)

type face [3]int

// mesh is a shape's faces at four levels of detail, the coarsest first. A shape that is a function has no vertices here.
type mesh struct {
	vertices []mgl64.Vec3
	details  [4][]face
	kinds    int
}

// turnedShapes are numbered as given_shape numbers them.
var turnedShapes = []string{"sphere", "cone", "cylinder", "torus"}

var polyhedra = map[string]string{
	"tetrahedron": "v 0 3 0\nv 0 -1 2.83\nv 2.45 -1 -1.41\nv -2.45 -1 -1.41\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3",
	"octahedron":  "v 0 1 0\nv 0 -1 0\nv 0 0 1\nv 1 0 0\nv 0 0 -1\nv -1 0 0\nf 1 3 4\nf 1 4 5\nf 1 5 6\nf 1 6 3\nf 2 4 3\nf 2 5 4\nf 2 6 5\nf 2 3 6",
	"cube": "v -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nv -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\n" +
		"f 1 2 3 4\nf 8 7 6 5\nf 2 6 7 3\nf 1 4 8 5\nf 4 3 7 8\nf 1 5 6 2",
}

// gridMesh takes every eighth, fourth, second and single line of the grid on which shapes are sampled.
// A shape closes to a point at its top and bottom, unless it is a ring.
func gridMesh(kinds int, ring bool) *mesh {
	m, across := &mesh{kinds: kinds}, constant("GRID.x")+1
	for detail := range m.details {
		step := 8 >> detail
		for y := 0; y < constant("GRID.y"); y += step {
			for x := 0; x < constant("GRID.x"); x += step {
				corner, below := y*across+x, (y+step)*across+x
				if ring || y > 0 {
					m.details[detail] = append(m.details[detail], face{corner, below, corner + step})
				}
				if ring || y+step < constant("GRID.y") {
					m.details[detail] = append(m.details[detail], face{corner + step, below, below + step})
				}
			}
		}
	}
	return m
}

// simplified merges the vertices in each cell of a lattice over the unit ball (Rossignac and Borrel, 1993).
func simplified(vertices []mgl64.Vec3, faces []face, cellsAcross float64) (kept []face) {
	first, seen := map[[3]int]int{}, map[face]bool{}
	for _, f := range faces {
		for corner, vertex := range f {
			at := vertices[vertex].Add(mgl64.Vec3{1, 1, 1}).Mul(cellsAcross / 2)
			cell := [3]int{int(steady(at[0])), int(steady(at[1])), int(steady(at[2]))}
			if _, taken := first[cell]; !taken {
				first[cell] = vertex
			}
			f[corner] = first[cell]
		}
		if f[0] != f[1] && f[1] != f[2] && f[2] != f[0] && !seen[f] {
			kept, seen[f] = append(kept, f), true
		}
	}
	return kept
}

func meshFromOBJ(name, text string) (*mesh, error) {
	vertices, faces, err := parseOBJ(name, text)
	if err != nil {
		return nil, err
	}
	radius := 0.0
	for _, v := range vertices {
		radius = max(radius, v.Len())
	}
	for i := range vertices {
		vertices[i] = vertices[i].Mul(1 / cmp.Or(radius, 1))
	}
	return &mesh{vertices, [4][]face{simplified(vertices, faces, 5), simplified(vertices, faces, 12), simplified(vertices, faces, 32), faces}, 1}, nil
}

func (s *Scene) readMesh(l *layer) (err error) {
	const mostKinds = 256
	shape := cmp.Or(l.Shape, "sphere")
	kinds, err := s.Sizes([]model.Expression{cmp.Or(l.Kinds, "1")})
	switch turned := slices.Index(turnedShapes, shape); {
	case err != nil:
	case kinds[0] > mostKinds:
		err = fmt.Errorf("a shape has at most %d kinds", mostKinds)
	case l.MeshFile() != "":
		l.mesh, err = meshFromOBJ(shape, s.Bundle.Texts[shape])
	case polyhedra[shape] != "":
		l.mesh, err = meshFromOBJ(shape, polyhedra[shape])
	case turned >= 0:
		l.mesh, l.overrides["built_in_shape"] = gridMesh(1, shape == "torus"), float64(turned)
	default:
		links, failure := s.terms("kind: u32, uv: vec2f", "kind, uv", map[string]wanted{"shape": {model.Expression(shape), []int{3}}})
		if l.mesh, l.links["shape"] = gridMesh(kinds[0], false), links["shape"]; failure != nil {
			err = fmt.Errorf("%w; as a function: %w", suggest.Unknown("shape", shape, slices.AppendSeq(slices.Clone(turnedShapes), maps.Keys(polyhedra))), failure)
		}
	}
	if err != nil {
		return err
	}
	if shape == "torus" { // four lines round its tube are the fewest that leave it any thickness
		l.mesh.details[0] = l.mesh.details[1]
	}
	triangles := l.budget(s.pixels())
	l.marks += triangles
	maps.Copy(l.overrides, overrides{
		"kinds": float64(l.mesh.kinds), "triangles": float64(triangles), "two_sided": truth(l.MeshFile() != ""),
		"faceted": truth(!*cmp.Or(l.Smooth, new(polyhedra[shape] == ""))),
	})
	return nil
}

// budget is the most triangles that a layer draws in a frame of so many pixels.
func (l *layer) budget(pixels int) int {
	finest := (len(l.mesh.details[3]) + 3) / 4 * 4
	return min(l.elements*finest, max(pixels/2, 1<<16, finest))
}

func (m *mesh) vertexWords() []uint32 {
	normals := make([]mgl64.Vec3, len(m.vertices))
	for _, f := range m.details[3] {
		normal := m.vertices[f[1]].Sub(m.vertices[f[0]]).Cross(m.vertices[f[2]].Sub(m.vertices[f[0]]))
		for _, vertex := range f {
			normals[vertex] = normals[vertex].Add(normal)
		}
	}
	r := newRecord("vertices", len(m.vertices))
	for i, place := range m.vertices {
		r.element(i).set("place", place[:]...)
		r.element(i).set("normal", snapped(normals[i].Mul(1/cmp.Or(normals[i].Len(), 1)), 0x1p-12)...)
	}
	return r.words
}

func (s *Scene) addMeshPasses(l *layer, st *stage) error {
	var faces []uint32
	for _, f := range slices.Concat(l.mesh.details[:]...) {
		faces = append(faces, uint32(f[0]), uint32(f[1]), uint32(f[2]), 0)
	}
	vertices := cmp.Or(len(l.mesh.vertices), l.mesh.kinds*constant("GRID_VERTICES"))
	for variable, elements := range map[string]int{"vertices": vertices, "faces": len(faces) / 4, "instances": l.elements, "shares": l.elements + 1, "needed": 1} {
		st.own[variable] = s.Buffer(fmt.Sprint(variable, " of layer ", l.number), wordsFor(variable, elements))
	}
	var errs []error
	if l.shares, s.Program.Constants[st.own["faces"].Buffer] = st.own["shares"], faces; l.mesh.vertices != nil {
		s.Program.Constants[st.own["vertices"].Buffer] = l.mesh.vertexWords()
	} else {
		errs = append(errs, st.run(program.View, "shape_vertices", vertices))
	}
	errs = append(errs, st.run(program.View, "clear_needs", 1), st.run(program.View, "weigh_instances", l.elements+1), st.run(program.View, "allot_triangles", l.elements))
	s.Scan(l.shares)
	return errors.Join(append(errs, st.run(program.View, "mark_triangles", l.marks-l.elements))...)
}

func (l *layer) describeMesh(r record, size Size) {
	var details []float64
	first := 0
	for _, faces := range l.mesh.details {
		details, first = append(details, float64(first), float64(len(faces))), first+len(faces)
	}
	r.set("details", details...)
	r.set("budget", float64(l.budget(size.Width*size.Height)))
}
