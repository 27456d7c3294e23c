package exact

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/twinsim/twinsim/internal/ir"
)

// memory is how an ir.Memory is declared.
type memory struct {
	name string
	// width is the number of words in an element: more than one where every access is aligned.
	width          uint32
	atomic, signed bool
}

func (m *memory) element() string {
	switch {
	case m.atomic && m.signed:
		return "atomic<i32>"
	case m.atomic:
		return "atomic<u32>"
	case m.width > 1:
		return fmt.Sprintf("vec%du", m.width)
	}
	return "u32"
}

func layOutMemories(f *ir.Func) map[*ir.Memory]*memory {
	memories := map[*ir.Memory]*memory{}
	for i, use := range f.Uses() {
		m := &memory{name: fmt.Sprint("m", i), width: 1, atomic: use.Atomic}
		if use.Space == ir.Storage && !use.Atomic {
			m.width = 1 << min(2, bits.TrailingZeros(uint(use.Words)))
		}
		memories[use.Memory] = m
	}
	var narrow func(block []*ir.Inst)
	narrow = func(block []*ir.Inst) {
		for len(block) > 0 {
			in, done := block[0], 1
			if m := memories[in.Mem]; m != nil {
				m.signed = m.signed || in.Op == ir.Atomic && in.Kind >= ir.AtomicSMin
				m.width = min(m.width, 1<<min(2, ir.Alignment(in.Args[0])))
				// A store to one component may rewrite the others, so stores must fill whole elements.
				for in.Op == ir.Store && (in.Imm%m.width != 0 || len(ir.AccessRun(block, m.width)) < int(m.width)) {
					m.width /= 2
				}
				if in.Op == ir.Store {
					done = int(m.width)
				}
			}
			narrow(in.Body)
			narrow(in.Else)
			block = block[done:]
		}
	}
	narrow(f.Body)
	return memories
}

func (m *memory) place(in *ir.Inst) string {
	if in.Args[0].Op == ir.Const {
		return fmt.Sprintf("%s[%du]", m.name, (in.Args[0].Imm+in.Imm)/m.width)
	}
	return fmt.Sprintf("%s[(%s >> %du) + %du]", m.name, name(in.Args[0]), bits.TrailingZeros32(m.width), in.Imm/m.width)
}

// toElement and fromElement convert between words and a signed atomic's values.
func (m *memory) toElement(word string) string {
	if m.signed {
		return "I(" + word + ")"
	}
	return word
}

func (m *memory) fromElement(value string) string {
	if m.signed {
		return "W(" + value + ")"
	}
	return value
}

func (p *printer) guarded(ok *ir.Inst, statement string) {
	if ok.Is(ir.True) {
		p.line("%s", statement)
	} else {
		p.line("if %s { %s }", name(ok), statement)
	}
}

// access prints the loads or stores at the start of block that touch one element, and returns how many.
// A load that fails its check is still made: WebGPU keeps it within memory, and its value is dropped.
func (p *printer) access(block []*ir.Inst) int {
	first := block[0]
	m, ok := p.memories[first.Mem], first.Args[1]
	run, place := ir.AccessRun(block, m.width-first.Imm%m.width), m.place(first)
	if first.Op == ir.Store {
		values := make([]string, len(run))
		for i, in := range run {
			values[i] = name(in.Args[2])
		}
		if m.atomic {
			p.guarded(ok, fmt.Sprintf("atomicStore(&%s, %s);", place, m.toElement(values[0])))
		} else {
			p.guarded(ok, fmt.Sprintf("%s = %s(%s);", place, m.element(), strings.Join(values, ", ")))
		}
		return len(run)
	}
	if m.atomic {
		place = m.fromElement("atomicLoad(&" + place + ")")
	}
	if m.width > 1 {
		p.line("let e%d = %s;", first.ID, place)
	}
	for _, in := range run {
		value := place
		if m.width > 1 {
			value = fmt.Sprintf("e%d.%c", first.ID, "xyzw"[in.Imm%m.width])
		}
		if !ok.Is(ir.True) {
			value = fmt.Sprintf("select(K.zero, %s, %s)", value, name(ok))
		}
		p.line("let %s = %s;", name(in), value)
	}
	return len(run)
}

var atomicNames = map[ir.AtomicKind]string{
	ir.AtomicExchange: "atomicExchange", ir.AtomicAdd: "atomicAdd", ir.AtomicAnd: "atomicAnd", ir.AtomicOr: "atomicOr", ir.AtomicXor: "atomicXor",
	ir.AtomicUMin: "atomicMin", ir.AtomicSMin: "atomicMin", ir.AtomicUMax: "atomicMax", ir.AtomicSMax: "atomicMax",
}

func (p *printer) atomic(in *ir.Inst) {
	m := p.memories[in.Mem]
	place, operand, result := "&"+m.place(in), name(in.Args[2]), fmt.Sprint("r", in.ID)
	assign := func(format string, args ...any) string {
		return result + " = " + m.fromElement(fmt.Sprintf(format, args...)) + ";"
	}
	var statement string
	switch {
	case in.Kind == ir.AtomicLoad:
		statement = assign("atomicLoad(%s)", place)
	case in.Kind == ir.AtomicCompareExchange:
		statement = assign("atomicCompareExchangeWeak(%s, %s, %s).old_value", place, m.toElement(name(in.Args[3])), m.toElement(operand))
	case m.signed && (in.Kind == ir.AtomicUMin || in.Kind == ir.AtomicUMax): // the memory holds atomics of both types
		combined := fmt.Sprintf(integerForms[ir.Combiner[in.Kind]], result, operand)
		statement = fmt.Sprintf("loop { %s if atomicCompareExchangeWeak(%s, I(%s), I(%s)).exchanged { break; } }",
			assign("atomicLoad(%s)", place), place, result, combined)
	default:
		statement = assign("%s(%s, %s)", atomicNames[in.Kind], place, m.toElement(operand))
	}
	p.line("var %s = 0u;", result)
	p.guarded(in.Args[1], statement)
	p.line("let %s = %s;", name(in), result)
}
