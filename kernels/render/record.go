package render

import (
	"math"
	"slices"

	"github.com/twinsim/twinsim/wgsl"
	"github.com/twinsim/twinsim/wgsl/program"
)

// record is the words of a WGSL value, so that no layout is written down twice.
type record struct {
	*wgsl.Type
	words []uint32
}

func newRecord(variable string, elements int) record {
	return record{declared().types[variable], make([]uint32, wordsFor(variable, elements))}
}

func (r record) member(name string) record {
	m := r.Members[slices.IndexFunc(r.Members, func(m wgsl.Member) bool { return m.Name == name })]
	return record{m.Type, r.words[m.Offset:]}
}

func (r record) element(i int) record { return record{r.Elem, r.words[i*r.Elem.Stride():]} }

func kindOf(leaf wgsl.Leaf) byte { return map[wgsl.Kind]byte{wgsl.F32: 'f', wgsl.U32: 'u'}[leaf.Kind] }

// set gives the first scalars of a member their values.
func (r record) set(member string, values ...float64) {
	m := r.member(member)
	for i, leaf := range m.Leaves()[:len(values)] {
		if m.words[leaf.Offset] = uint32(values[i]); leaf.Kind == wgsl.F32 {
			m.words[leaf.Offset] = math.Float32bits(float32(steady(values[i])))
		}
	}
}

func (r record) get(member string) (values []float64) {
	m := r.member(member)
	for _, leaf := range m.Leaves() {
		values = append(values, program.Decode(kindOf(leaf), m.words[leaf.Offset]))
	}
	return values
}

// steady rounds away the last digits of the host's arithmetic, which differ between processors.
func steady(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Round(fraction*(1<<23)), exponent-23) + 0
}
