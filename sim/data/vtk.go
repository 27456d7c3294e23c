package data

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/twinsim/twinsim/wgsl/program"
)

// vtkArray is some scalars of each element of a buffer.
type vtkArray struct {
	name    string
	kind    byte
	from    Named
	columns []int // -1 stands for zero
}

func vtkArrays(b Named) (arrays []vtkArray) {
	first := 0
	for _, f := range b.Array.Fields {
		count := product(f.Shape)
		if b.Array.plain() {
			count = len(b.Scalars)
		}
		array := vtkArray{name: strings.TrimSuffix(b.Name+"."+f.Name, "."), kind: f.Kind, from: b}
		for ; len(array.columns) < count; first++ {
			array.columns = append(array.columns, first)
		}
		arrays = append(arrays, array)
	}
	return arrays
}

func positions(buffers []Named) vtkArray {
	for _, vaguely := range []bool{false, true} {
		for _, b := range buffers {
			if columns := b.Position(vaguely); columns != nil {
				return vtkArray{name: b.Name + ".position", kind: 'f', from: b, columns: append(columns, -1)[:3]}
			}
		}
	}
	return vtkArray{}
}

// VTKExtension tells what file buffers of one shape make: an image for a grid, points for agents that have positions, or none.
func VTKExtension(buffers []Named) string {
	switch axes := len(buffers[0].Shape); {
	case axes == 2, axes == 3:
		return ".vti"
	case axes == 1 && positions(buffers).columns != nil:
		return ".vtp"
	}
	return ""
}

func allArrays(buffers []Named) (arrays []vtkArray) {
	for _, b := range buffers {
		arrays = append(arrays, vtkArrays(b)...)
	}
	return arrays
}

// WriteVTK writes buffers of one shape in VTK's XML format, with raw data appended.
func WriteVTK(w io.Writer, buffers []Named) error {
	out, arrays, shape := bufio.NewWriter(w), allArrays(buffers), buffers[0].Shape
	count, offset := product(shape), 0
	declare := func(a vtkArray) {
		fmt.Fprintf(out, `<DataArray type="%s32" Name="%s" NumberOfComponents="%d" format="appended" offset="%d"/>`+"\n",
			map[byte]string{'f': "Float", 'i': "Int", 'u': "UInt"}[a.kind], html.EscapeString(a.name), len(a.columns), offset)
		offset += 8 + 4*count*len(a.columns)
	}
	kind, whole, piece := "PolyData", "", fmt.Sprintf(`NumberOfPoints="%d" NumberOfVerts="1"`, count)
	if len(shape) > 1 {
		sides := slices.Concat([]int{1}, shape)[len(shape)-2:]
		piece = fmt.Sprintf(`Extent="0 %d 0 %d 0 %d"`, sides[2]-1, sides[1]-1, sides[0]-1)
		kind, whole = "ImageData", ` Origin="0 0 0" Spacing="1 1 1" Whole`+piece
	}
	fmt.Fprintf(out, `<?xml version="1.0"?>`+"\n"+`<VTKFile type="%s" version="1.0" byte_order="LittleEndian" header_type="UInt64">`+"\n<%[1]s%s><Piece %s>\n<PointData>\n", kind, whole, piece)
	for _, a := range arrays {
		declare(a)
	}
	if fmt.Fprintln(out, "</PointData>"); len(shape) == 1 {
		arrays = append(arrays, positions(buffers))
		fmt.Fprintln(out, "<Points>")
		declare(arrays[len(arrays)-1])
		// ParaView draws only points that belong to a cell: one cell lists them all.
		fmt.Fprintf(out, `</Points><Verts><DataArray type="UInt32" Name="connectivity" format="appended" offset="%d"/>`+
			`<DataArray type="UInt32" Name="offsets" format="ascii">%d</DataArray></Verts>`+"\n", offset, count)
		indices := make([]uint32, count)
		for i := range indices {
			indices[i] = uint32(i)
		}
		arrays = append(arrays, vtkArray{from: Named{program.Buffer{Scalars: make([]program.Scalar, 1)}, Of(indices)}, columns: []int{0}})
	}
	fmt.Fprintf(out, "</Piece></%s>\n<AppendedData encoding=\"raw\">_", kind)
	for _, a := range arrays {
		a.writeTo(out, count)
	}
	fmt.Fprint(out, "\n</AppendedData>\n</VTKFile>\n")
	return out.Flush()
}

// writeTo leaves errors to Flush.
func (a vtkArray) writeTo(out *bufio.Writer, count int) {
	_, _ = out.Write(le.AppendUint64(nil, uint64(4*count*len(a.columns))))
	if len(a.columns) == len(a.from.Scalars) && a.columns[0] == 0 && slices.IsSorted(a.columns) {
		_, _ = out.Write(a.from.Array.Bytes)
		return
	}
	picked := make([]uint32, len(a.columns))
	for element := range slices.Chunk(View[uint32](a.from.Array), len(a.from.Scalars)) {
		for i, column := range a.columns {
			if column >= 0 {
				picked[i] = element[column]
			}
		}
		_, _ = out.Write(program.AsBytes(picked))
	}
}

// VTKEntry is one file of a series.
type VTKEntry struct {
	Step, Part int
	File       string
}

// WriteVTKSeries writes the .pvd file by which ParaView opens a series.
func WriteVTKSeries(w io.Writer, entries []VTKEntry) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, `<?xml version="1.0"?>`+"\n"+`<VTKFile type="Collection" version="1.0"><Collection>`)
	for _, e := range entries {
		fmt.Fprintf(out, `<DataSet timestep="%d" part="%d" file="%s"/>`+"\n", e.Step, e.Part, html.EscapeString(e.File))
	}
	fmt.Fprintln(out, "</Collection></VTKFile>")
	return out.Flush()
}
