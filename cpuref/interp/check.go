package interp

import (
	"fmt"
	"strings"

	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/internal/ir"
	"github.com/twinsim/twinsim/internal/source"
	"github.com/twinsim/twinsim/wgsl/program"
)

// Finding is a fault that the checker saw.
type Finding struct {
	// Kind is "race", "out of bounds", "NaN" or "order".
	Kind       string
	Pos        source.Pos
	Step       uint32
	Invocation [3]uint32
	Detail     string
}

func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: step %d, invocation %s %s", f.Pos, f.Kind, f.Step, showID(f.Invocation), f.Detail)
}

// Findings is the error of a checked run. It has the first fault of each kind at each place.
type Findings []Finding

func (f Findings) Error() string {
	lines := make([]string, len(f))
	for i, finding := range f {
		lines[i] = finding.String()
	}
	return strings.Join(lines, "\n")
}

// touch records an access. A round is one workgroup's run from one barrier to the next, and rounds are numbered
// in the order in which they run.
type touch struct {
	stamp       uint64 // the round, then the local index
	group       uint32
	instruction int32
}

const localBits = 10

// history holds a word's earliest read and write that a later access could race with.
type history struct{ read, write touch }

// checker watches memory accesses. A nil checker watches nothing.
type checker struct {
	program  *program.Program
	mirror   *host.Buffers
	shadows  map[*ir.Memory][]history
	findings Findings
	sawNaN   bool

	code                             *bytecode
	watched                          [][]history // by memory number
	step, group                      uint32
	round, groupRound, dispatchRound uint64
}

func newChecker(p *program.Program) *checker {
	return &checker{program: p, shadows: map[*ir.Memory][]history{}}
}

func (c *checker) startDispatch(code *bytecode, step uint32) {
	if c == nil {
		return
	}
	c.code, c.step, c.dispatchRound, c.watched = code, step, c.round+1, make([][]history, len(code.memories))
	for i, use := range code.memories {
		if use.Written && use.Space < ir.Private {
			if c.shadows[use.Memory] == nil {
				c.shadows[use.Memory] = make([]history, use.Words)
			}
			c.watched[i] = c.shadows[use.Memory]
		}
	}
}

func (c *checker) startRound(group int, first bool) {
	if c == nil {
		return
	}
	if c.round++; first {
		c.group, c.groupRound = uint32(group), c.round
	}
}

// report describes a finding only if it is new.
func (c *checker) report(kind string, pos source.Pos, invocation [3]uint32, detail func() string) {
	const mostFindings = 20
	for _, f := range c.findings {
		if f.Kind == kind && f.Pos == pos {
			return
		}
	}
	if len(c.findings) < mostFindings {
		c.findings = append(c.findings, Finding{kind, pos, c.step, invocation, detail()})
	}
}

func (c *checker) element(mem *ir.Memory, word uint32) string {
	switch {
	case mem.Space == ir.Storage:
		return c.program.Buffers[mem.Buffer].Element(int(word))
	case mem.Words == 1:
		return mem.Name
	}
	return fmt.Sprintf("%s[%d]", mem.Name, int(word)/mem.Stride)
}

func verb(in *ir.Inst) string {
	switch {
	case in.Op == ir.Store:
		return "writes"
	case in.Op == ir.Load || in.Kind == ir.AtomicLoad:
		return "reads"
	}
	return "updates"
}

// access sees an instruction just before it runs.
func (c *checker) access(v *invocation, number int) {
	in, r := &c.code.instructions[number], v.registers
	word := r[in.a] + in.Imm
	if r[in.b] == 0 {
		c.report("out of bounds", in.Pos, v.global(), func() string { return verb(in.Inst) + " " + describeOverrun(in.Inst, r, word) })
		return
	}
	if in.Float && !c.sawNaN && ir.IsNaN(r[in.c]) && in.Mem.Space < ir.Private &&
		(in.Mem.Space == ir.Workgroup || !c.program.Buffers[in.Mem.Buffer].AllowNonFinite) {
		c.sawNaN = true
		c.report("NaN", in.Pos, v.global(), func() string { return "stores the first NaN, in " + c.element(in.Mem, word) })
	}
	if shadow := c.watched[in.target]; shadow != nil {
		c.findRaces(v, number, word, &shadow[word])
	}
}

// describeOverrun finds the index that failed among the conditions of an access.
func describeOverrun(in *ir.Inst, r []uint32, word uint32) string {
	for ok := in.Args[1]; ok.Op != ir.Const; ok = ok.Args[0] {
		test := ok
		if ok.Op == ir.And {
			test = ok.Args[1]
		}
		if test.Op == ir.ULt && r[test.ID] == 0 {
			return fmt.Sprintf("%s at index %d, where the length is %d", in.Mem.Name, int32(r[test.Args[0].ID]), test.Args[1].Imm)
		}
		if ok.Op != ir.And {
			break
		}
	}
	return fmt.Sprintf("%s at index %d", in.Mem.Name, int(int32(word))/in.Mem.Stride)
}

// unordered reports whether neither a barrier nor the end of a dispatch has come since a touch.
func (c *checker) unordered(t touch, space ir.Space) bool {
	round := t.stamp >> localBits
	return round == c.round || space == ir.Storage && round >= c.dispatchRound && round < c.groupRound
}

func (c *checker) invocationOf(t touch) [3]uint32 {
	var v invocation
	v.place(c.code.Kernel, int(t.group), int(t.stamp%(1<<localBits)))
	return v.global()
}

func (c *checker) findRaces(v *invocation, number int, word uint32, h *history) {
	in := &c.code.instructions[number]
	now := touch{c.round<<localBits | uint64(v.inputs[ir.LocalIndex]), c.group, int32(number)}
	against := func(earlier touch) {
		if earlier.stamp == now.stamp || !c.unordered(earlier, in.Mem.Space) {
			return
		}
		other := c.code.instructions[earlier.instruction]
		sameValue := in.op == ir.Store && other.op == ir.Store && v.memories[in.target][word] == v.registers[in.c]
		if !sameValue && (in.op != ir.Atomic || other.op != ir.Atomic) {
			c.report("race", in.Pos, v.global(), func() string {
				return fmt.Sprintf("%s %s, which invocation %s %s at %s, with nothing to order the two",
					verb(in.Inst), c.element(in.Mem, word), showID(c.invocationOf(earlier)), verb(other.Inst), other.Pos)
			})
		}
	}
	against(h.write)
	record := &h.read
	if in.op != ir.Load {
		against(h.read)
		record = &h.write
	}
	if !c.unordered(*record, in.Mem.Space) {
		*record = now
	}
}
