package exact

import (
	"fmt"
	"math"
	"strings"

	"github.com/twinsim/twinsim/internal/ir"
)

// Target is what the printer must know of a device.
type Target struct {
	Lowering Lowering
	// MaxGroups is the most workgroups along one axis of a dispatch.
	MaxGroups int
	// CapsLoops is set for a driver that silently ends loops after so many turns.
	CapsLoops bool
	// StoredConstants makes binding 0 storage. Some lavapipes compile the values of a uniform into the shader, and so see through every fence.
	StoredConstants bool
	// Slabs gives, for each buffer, the parts that are bound in its place.
	Slabs [][]*ir.Memory
}

// SubgroupWidth is the width that a Shuffle assumes.
const SubgroupWidth = 32

// What a shader writes to its fault word when it cannot vouch for its results.
const (
	FaultLoopCap       = 1
	FaultSubgroupWidth = 2
)

// Uniform gives the words of binding 0 for a dispatch that takes some steps. Their number is its Argument.
func Uniform(seed, step, steps uint32) [8]uint32 {
	return [8]uint32{0, math.Float32bits(1), ir.SignBit, 2, step, seed, steps}
}

const constantsType = "struct Constants { zero: u32, one: u32, negative_zero: u32, two: u32, step: u32, seed: u32, steps: u32 }\n" +
	"var<private> one: f32;\nvar<private> negative_zero: f32;\n"

// Shader is WGSL text with an entry point `main`, and how to dispatch it.
type Shader struct {
	Text string
	// Buffers are bound from 1 on. The fault word follows them if CanFault is set, and then any Pool, as a uniform.
	Buffers        []ir.Use
	Pool           []uint32
	CanFault       bool
	Groups         [3]int
	Invocations    int
	WorkgroupBytes int
}

// Lower prints a kernel for a device.
func Lower(k *ir.Kernel, target Target) *Shader {
	k = regroup(k)
	f, groups := schedule(k, target.MaxGroups)
	s := &Shader{Groups: groups, Invocations: k.Invocations()}
	p := newPrinter(f, target)
	p.hidesCounts = target.CapsLoops // the same driver takes exponential time over a loop that it has unrolled
	var globals strings.Builder
	spread := "0u"
	if target.StoredConstants {
		globals.WriteString("@group(0) @binding(0) var<storage, read> stored: Constants;\nvar<private> K: Constants;\n")
		p.line("K = stored;")
	} else {
		globals.WriteString("@group(0) @binding(0) var<uniform> K: Constants;\n")
		// An instruction takes only one operand from a uniform, so these two go in each lane's registers.
		p.pool, spread = map[uint32]int{}, "(local & K.zero)"
	}
	p.line("one = bitcast<f32>(K.one | %s);\nnegative_zero = bitcast<f32>(K.negative_zero | %[1]s);", spread)
	for _, use := range f.Uses() {
		m := p.memories[use.Memory]
		switch use.Space {
		case ir.Storage:
			access := map[bool]string{false: "read", true: "read_write"}[use.Written]
			for i, slab := range m.slabs {
				s.Buffers = append(s.Buffers, ir.Use{Memory: slab, Written: use.Written})
				fmt.Fprintf(&globals, "@group(0) @binding(%d) var<storage, %s> %s: array<%s>;\n", len(s.Buffers), access, m.slabName(i), m.element())
			}
			p.ordersStorage = p.ordersStorage || use.Read && use.Written
		case ir.Workgroup:
			s.WorkgroupBytes += 4 * use.Words
			fmt.Fprintf(&globals, "var<workgroup> %s: array<%s, %d>;\n", m.slabName(0), m.element(), use.Words/int(m.width))
		case ir.Private:
			p.line("var %s: array<u32, %d>;", m.slabName(0), use.Words)
		case ir.Table:
			fmt.Fprintf(&globals, "var<private> %s = array<u32, %d>(%s);\n", m.slabName(0), use.Words, strings.ReplaceAll(strings.Trim(fmt.Sprint(use.Data), "[]"), " ", ", "))
		}
	}
	p.declareVars(f)
	p.block(f.Body)
	inputs := "@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local: u32"
	if f.Has(ir.Shuffle) {
		s.CanFault = true
		inputs += ", @builtin(subgroup_size) width: u32, @builtin(subgroup_invocation_id) lane: u32"
		p.line("if width != %du || lane != local %% %[1]du { fault = %du; }", SubgroupWidth, FaultSubgroupWidth)
	}
	if target.CapsLoops && f.Has(ir.Loop) {
		// Once the driver's budget is spent, even a loop of two turns ends early.
		s.CanFault = true
		p.line("var turns = 0u; for (var i = 0u; i < K.two; i++) { turns = turns * 3u + 1u; }")
		p.line("if turns != 4u { fault = %du; }", FaultLoopCap)
	}
	binding := len(s.Buffers) + 1
	if s.CanFault {
		fmt.Fprintf(&globals, "@group(0) @binding(%d) var<storage, read_write> fault: u32;\n", binding)
		binding++
	}
	if len(p.pool) > 0 {
		s.Pool = make([]uint32, (len(p.pool)+3)&^3)
		for word, number := range p.pool {
			s.Pool[number-1] = word
		}
		// The words are listed so that shaders with the same text are the same.
		fmt.Fprintf(&globals, "@group(0) @binding(%d) var<uniform> pool: array<vec4u, %d>; // %x\n", binding, len(s.Pool)/4, s.Pool)
	}
	s.Text = fmt.Sprintf("%s%s%s@compute @workgroup_size(%d)\nfn main(%s) {\n%s}\n",
		constantsType, globals.String(), target.Lowering.define(p.helpers), s.Invocations, inputs, p.text.String())
	return s
}

// schedule rewrites a kernel for flat workgroups, and folds a dispatch that is too long on some axis.
func schedule(k *ir.Kernel, maxGroups int) (*ir.Func, [3]int) {
	b, groups := &ir.Builder{}, k.Groups
	group, local := [3]*ir.Inst{b.Input(ir.GroupX), b.Input(ir.GroupY), b.Input(ir.GroupZ)}, b.Input(ir.LocalIndex)
	if max(groups[0], groups[1], groups[2]) <= maxGroups {
		b.InlineInGroup(k, group, local)
	} else {
		// There is always a group too many, since it is from the check that the optimiser learns the index's range.
		rows := k.GroupCount()/maxGroups + 1
		groups = [3]int{k.GroupCount()/rows + 1, rows, 1}
		index := b.Op(ir.Add, b.With(ir.Mul, group[1], groups[0]), group[0])
		b.If(b.With(ir.ULt, index, k.GroupCount()), func() { b.InlineInGroup(k, b.Unflatten(index, k.Groups), local) }, nil)
	}
	limits := map[ir.InputKind]uint32{ir.LocalIndex: uint32(k.Invocations() - 1)}
	for axis, n := range groups {
		limits[ir.GroupX+ir.InputKind(axis)] = uint32(n - 1)
	}
	return ir.Optimize(b.Finish(), ir.Tuning{InputMax: limits}), groups
}
