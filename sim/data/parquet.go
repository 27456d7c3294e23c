package data

import (
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/twinsim/twinsim/wgsl/program"
)

// Named is a buffer with its array.
type Named struct {
	program.Buffer
	Array Array
}

// WriteParquet writes a row for each element of a buffer, and a column for each scalar, such as position_0.
func WriteParquet(w io.Writer, b Named) error {
	const rowsAtOnce = 1024
	types := map[byte]reflect.Type{'f': reflect.TypeFor[float32](), 'i': reflect.TypeFor[int32](), 'u': reflect.TypeFor[uint32]()}
	members, taken := make([]reflect.StructField, len(b.Scalars)), map[string]bool{}
	for i, s := range b.Scalars {
		name := strings.NewReplacer(".", "_", "[", "_", "]", "").Replace(strings.TrimPrefix(s.Path, "."))
		if !strings.HasPrefix(s.Path, ".") {
			name = b.Name + name
		}
		for taken[name] {
			name += "_"
		}
		// A struct keeps its columns in order, where a parquet.Group would sort them.
		taken[name], members[i] = true, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: types[s.Kind], Tag: reflect.StructTag(`parquet:"` + name + `"`)}
	}
	writer := parquet.NewWriter(w, parquet.NewSchema(b.Name, parquet.SchemaOf(reflect.New(reflect.StructOf(members)).Interface())), parquet.MaxRowsPerRowGroup(1<<20))
	var values []parquet.Value
	for words := range slices.Chunk(View[uint32](b.Array), rowsAtOnce*len(members)) {
		values = values[:0]
		for i, word := range words {
			value := parquet.Int32Value(int32(word))
			if b.Scalars[i%len(members)].Kind == 'f' {
				value = parquet.FloatValue(math.Float32frombits(word))
			}
			values = append(values, value.Level(0, 0, i%len(members)))
		}
		if _, err := writer.WriteRows(slices.Collect(slices.Chunk(parquet.Row(values), len(members)))); err != nil {
			return err
		}
	}
	return writer.Close()
}
