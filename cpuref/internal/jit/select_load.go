package jit

import (
	"github.com/twinsim/twinsim/cpuref/internal/host"
	"github.com/twinsim/twinsim/internal/ir"
)

// Loads are made for inactive lanes too, at an index clamped to the memory. From there these limits
// keep them within its margins.
const (
	maxStride = host.Margin / 32
	maxOffset = host.Margin / 2
)

// address is a pointer, plus a scalar count of words, plus a constant one.
type address struct {
	pointer, index reg
	words          int
}

func (a address) plus(words int) address { return address{a.pointer, a.index, a.words + words} }

func scratch(vector int) address {
	return address{pointer: contextReg, words: (scratchAt + vector*slotBytes()) / 4}
}

func (a address) at(index reg) address { return address{a.pointer, index, a.words} }

// memo remembers clamped indices and loaded quads until their block ends.
type memo struct {
	known      map[memoKey][4]reg
	remembered []memoKey
	// epoch advances whenever memory may change.
	epoch int
}

type memoKey struct {
	index, check  *ir.Inst
	mem           *ir.Memory
	offset, epoch int
}

func (m *memo) recall(key memoKey, work func() [4]reg) [4]reg {
	if m.known == nil {
		m.known = map[memoKey][4]reg{}
	}
	if _, ok := m.known[key]; !ok {
		m.known[key], m.remembered = work(), append(m.remembered, key)
	}
	return m.known[key]
}

func (m *memo) forgetSince(mark int) {
	for _, key := range m.remembered[mark:] {
		delete(m.known, key)
	}
	m.remembered = m.remembered[:mark]
}

// access fills in an instruction's address.
func (s *selector) access(op opcode, at address, operand reg) instruction {
	const maxDisplacement = 1 << 24
	if index := s.registers[at.index]; index.constant {
		at = address{pointer: at.pointer, words: at.words + int(index.word)}
	}
	if at.words > maxDisplacement {
		far := s.copyOf(s.word(uint32(at.words)))
		if at.index != 0 {
			far = s.op(ir.Add, far, at.index)
		}
		at = address{pointer: at.pointer, index: far}
	}
	return instruction{op: op, a: at.pointer, b: at.index, c: operand, imm: int32(4 * at.words)}
}

func (s *selector) read(op opcode, vector bool, at address) reg {
	return s.define(vector, s.access(op, at, 0))
}

func (s *selector) write(op opcode, at address, operand reg) { s.emit(s.access(op, at, operand)) }

// indexLimit is the largest index from which an access at an offset stays in the margin.
func indexLimit(mem *ir.Memory, offset int) uint32 {
	return uint32(mem.Words - offset/maxOffset*maxOffset)
}

// firstAddress gives lane 0's address for an index whose pattern is certain. That lane may lie before the memory.
// If a check is given and fails, it lies in the margin after it.
func (s *selector) firstAddress(in *ir.Inst, offset int, check *ir.Inst) address {
	index := s.of(in.Args[0])
	if in.Mem.Trusted {
		return address{s.pointers[in.Mem], index.scalar, offset}
	}
	before := index.stride * uint32(s.target.lanes-1)
	if in.Mem.Space == ir.Private && index.stride == 1 { // the lanes' copies of one word
		before = 0
	}
	clamped := s.recall(memoKey{in.Args[0], check, in.Mem, offset / maxOffset, -1}, func() [4]reg {
		if check != nil {
			index.scalar = s.op(ir.Or, s.op(ir.Xor, s.of(check).scalar, s.word(ir.True)), index.scalar)
		}
		return [4]reg{s.scalarOp(ir.UMin, s.scalarOp(ir.Add, index.scalar, s.word(before)), s.word(indexLimit(in.Mem, offset)+before))}
	})
	return address{s.pointers[in.Mem], clamped[0], offset - int(before)}
}

// missesAreZero reports whether a load's failed check can send it to the margin instead, which then needs no mask.
func (s *selector) missesAreZero(in *ir.Inst) bool {
	index, ok := s.of(in.Args[0]), in.Args[1]
	return in.Mem.Space == ir.Storage && !in.Mem.Trusted && !ok.Is(ir.True) && (index.pattern != certain || !s.varying.Varies(in))
}

func (s *selector) load(in *ir.Inst) value {
	index, ok, offset := s.of(in.Args[0]), in.Args[1], int(in.Imm)
	key := memoKey{index: in.Args[0], mem: in.Mem, offset: offset / 4}
	if s.missesAreZero(in) {
		key.check, ok = ok, ir.Yes
	}
	var v value
	switch {
	case index.uniform():
		at := s.firstAddress(in, offset, key.check)
		v = value{vector: s.read(opLoadSplat, true, at), scalar: s.read(opLoad, false, at), pattern: certain}
	case index.pattern == certain && index.stride == 1:
		v.vector = s.read(opLoad, true, s.firstAddress(in, offset, nil))
	default:
		if s.written[in.Mem] {
			key.epoch = s.epoch
		}
		v.vector = s.recall(key, func() [4]reg { return s.loadFour(in, index, offset&^3, key.check) })[offset%4]
		if index.pattern == likely && index.stride == 0 {
			v.pattern = likely
		}
	}
	if ok.Is(ir.True) {
		return v
	}
	if v.vector = s.op(ir.And, v.vector, s.of(ok).vector); s.varying.Varies(in) {
		return value{vector: v.vector, pattern: min(v.pattern, likely)}
	}
	v.scalar = s.op(ir.And, v.scalar, s.of(ok).scalar)
	return v
}

// follows tells which lanes of an index are where a stride from lane 0 puts them.
func (s *selector) follows(index, first reg, stride uint32) reg {
	expected := s.fromScalar(first).vector
	if stride != 0 {
		expected = s.op(ir.Add, expected, s.ramp(0, stride))
	}
	return s.op(ir.Eq, index, expected)
}

// loadFour gives four consecutive words for each lane. Loading quads and transposing them beats a gather
// even for one word, and serves a struct's other members for free.
func (s *selector) loadFour(in *ir.Inst, index value, offset int, check *ir.Inst) [4]reg {
	if index.pattern == certain && index.stride <= maxStride {
		first := s.firstAddress(in, offset, nil)
		return s.loadQuads(func(lane int) address { return first.plus(lane * int(index.stride)) })
	}
	clamped := s.recall(memoKey{in.Args[0], check, in.Mem, offset / maxOffset, -2}, func() [4]reg {
		if check != nil {
			index.vector = s.op(ir.Or, s.op(ir.Xor, s.of(check).vector, s.splat(ir.True)), index.vector)
		}
		return [4]reg{s.op(ir.UMin, index.vector, s.splat(indexLimit(in.Mem, offset)))}
	})[0]
	start := address{pointer: s.pointers[in.Mem], words: offset}
	scattered := func() [4]reg {
		s.write(opStore, scratch(0), clamped)
		return s.loadQuads(func(lane int) address { return start.at(s.read(opLoad, false, scratch(0).plus(lane))) })
	}
	if index.pattern == irregular || index.stride > 1 {
		return scattered()
	}
	slow, end, first := s.newLabel(), s.newLabel(), s.firstLane(clamped)
	s.skipUnlessAll(s.follows(clamped, first, index.stride), slow)
	var words [4]reg
	for i := range words {
		words[i] = s.read([]opcode{opLoadSplat, opLoad}[index.stride], true, start.at(first).plus(i))
	}
	s.jump(end)
	s.place(slow)
	for i, word := range scattered() {
		s.move(words[i], word)
	}
	s.place(end)
	return words
}

func (s *selector) loadQuads(addressOf func(lane int) address) [4]reg {
	var rows [4]reg
	for lane := range rows {
		rows[lane] = s.read(opLoadQuad, true, addressOf(lane))
		for quad := 1; quad < s.target.lanes/4; quad++ {
			in := s.access(opLoadUpperQuad, addressOf(lane+4*quad), rows[lane])
			in.quad = byte(quad)
			rows[lane] = s.define(true, in)
		}
	}
	return s.transpose(rows)
}

func (s *selector) transpose(rows [4]reg) [4]reg {
	zip := func(kind int32, a, b reg) reg { return s.define(true, instruction{op: opZip, a: a, b: b, imm: kind}) }
	low01, high01 := zip(zipLowWords, rows[0], rows[1]), zip(zipHighWords, rows[0], rows[1])
	low23, high23 := zip(zipLowWords, rows[2], rows[3]), zip(zipHighWords, rows[2], rows[3])
	return [4]reg{zip(zipLowPairs, low01, low23), zip(zipHighPairs, low01, low23), zip(zipLowPairs, high01, high23), zip(zipHighPairs, high01, high23)}
}
