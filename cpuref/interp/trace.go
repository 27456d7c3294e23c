package interp

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/twinsim/twinsim/internal/ir"
)

// tracer prints what one invocation declares, assigns and returns. A nil tracer prints nothing.
type tracer struct {
	out        io.Writer
	invocation [3]uint32
	heading    string
	parts      []string
}

func (t *tracer) startDispatch(code *bytecode, step uint32) {
	if t != nil {
		t.heading = fmt.Sprintf("step %d, %s, invocation %s\n", step, code.Name, showID(t.invocation))
	}
}

func showID(id [3]uint32) string { return fmt.Sprintf("(%d,%d,%d)", id[0], id[1], id[2]) }

func showWord(kind byte, word uint32) string {
	switch kind {
	case 'f':
		return fmt.Sprint(math.Float32frombits(word))
	case 'i':
		return fmt.Sprint(int32(word))
	case 'b':
		return fmt.Sprint(word != 0)
	}
	return fmt.Sprint(word)
}

func (t *tracer) note(v *invocation, in *ir.Inst, word uint32) {
	if t == nil || v.global() != t.invocation {
		return
	}
	if t.parts = append(t.parts, showWord(in.Label.Kind, word)); len(t.parts) < in.Label.Count {
		return
	}
	value := strings.Join(t.parts, ", ")
	if len(t.parts) > 1 {
		value = "(" + value + ")"
	}
	line, _ := in.Pos.LineColumn()
	fmt.Fprintf(t.out, "%s  %s:%d: %s = %s\n", t.heading, in.Pos.File.Name, line, in.Label.Name, value)
	t.heading, t.parts = "", t.parts[:0]
}
