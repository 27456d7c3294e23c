package jit

import (
	"encoding/binary"

	"github.com/twinsim/twinsim/internal/ir"
)

const (
	rax, rcx, rdx = 0, 1, 2 // scratch
	rbx, r15      = 3, 15
	ymm14, ymm15  = 14, 15 // scratch
	noIndex       = 4
)

var avx2Target = &target{
	name: "AVX2", lanes: 8, context: r15, frame: rbx,
	scalars: []int{5, 6, 7, 8, 9, 10, 11, 12, 13, 14}, vectors: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13},
	peephole: foldLoads, newEncoder: func(a *assembly) encoder { return avx2{a, false} },
}

type avx2 struct {
	*assembly
	// doubled makes it write AVX-512.
	doubled bool
}

// operand is a register, or memory at base + index<<scale + displacement.
type operand struct {
	memory             bool
	base, index, scale int
	displacement       int
}

func direct(physical int) operand { return operand{base: physical, index: noIndex} }

func indirect(base, displacement int) operand { return operand{true, base, noIndex, 2, displacement} }

func (x avx2) modRM(physical int, rm operand) {
	x.address8or32(physical, rm, rm.displacement == int(int8(rm.displacement)))
}

func (x avx2) address8or32(physical int, rm operand, short bool) {
	fields := byte(physical&7<<3 | rm.base&7)
	if !rm.memory {
		x.put(0xc0 | fields)
		return
	}
	mode := byte(0x80)
	if short {
		mode = 0x40
	}
	if rm.index != noIndex || rm.base&7 == 4 {
		x.put(mode|fields&^7|4, byte(rm.scale<<6|rm.index&7<<3|rm.base&7))
	} else {
		x.put(mode | fields)
	}
	if short {
		x.put(byte(rm.displacement))
	} else {
		x.put32(uint32(rm.displacement))
	}
}

func extensionBits(physical int, rm operand) byte {
	return byte(physical>>3<<2 | rm.index>>3<<1 | rm.base>>3)
}

// A legacy opcode is one byte, or two that start with 0x0f, and perhaps the flag wide for 64 bits.
const (
	wide      = 1 << 16
	movLoad   = 0x8b
	movStore  = 0x89
	lea       = 0x8d
	compare   = 0x3b
	cmov      = 0x0f40
	immediate = 0x81
)

func (x avx2) legacy(opcode, physical int, rm operand) {
	if rex := extensionBits(physical, rm) | byte(opcode/wide<<3); rex != 0 {
		x.put(0x40 | rex)
	}
	if opcode>>8&0xff == 0x0f {
		x.put(0x0f)
	}
	x.put(byte(opcode))
	x.modRM(physical, rm)
}

// A VEX opcode is three hexadecimal fields: prefix (none, 66, f3, f2), map (0f, 0f38, 0f3a) and byte.
const (
	narrow       = 1 << 16 // 128 bits, or a scalar
	pairs        = 1 << 17 // 64-bit lanes, where AVX-512 needs to be told
	vmovupsLoad  = 0x0110
	vmovupsStore = 0x0111
	vmovshdup    = 0x2116
	vbroadcastss = 0x1218
	vpmuludq     = 0x11f4 | pairs
	insertQuad   = 0x1318
	extractQuad  = 0x1319
)

func (x avx2) vector(opcode, physical, second int, rm operand) {
	if x.doubled {
		x.evex(opcode, physical, second, rm)
	} else {
		x.vex(opcode, physical, second, rm)
	}
}

func (x avx2) vex(opcode, physical, second int, rm operand) {
	last := byte(^second&15<<3 | (1-min(opcode&narrow, 1))<<2 | opcode>>12&3)
	if extension, table := extensionBits(physical, rm), byte(opcode>>8&15); extension&3 == 0 && table == 1 {
		x.put(0xc5, ^extension>>2<<7|last)
	} else {
		x.put(0xc4, ^extension<<5|table, last)
	}
	x.put(byte(opcode))
	x.modRM(physical, rm)
}

func (x avx2) transfer(save, vector bool, physical, base, offset int) {
	switch at := indirect(base, offset); {
	case vector && save:
		x.vector(vmovupsStore, physical, 0, at)
	case vector:
		x.vector(vmovupsLoad, physical, 0, at)
	case save:
		x.legacy(movStore|wide, physical, at)
	default:
		x.legacy(movLoad|wide, physical, at)
	}
}

func (x avx2) jumpThrough(at operand) { x.legacy(0xff, 4, at) }

func (x avx2) resume() { x.jumpThrough(indirect(r15, resumeAt)) }

func (x avx2) suspend() {
	x.transfer(true, false, rax, r15, resumeAt)
	x.put(0xc3)
}

func (x avx2) patch(at, to int) { binary.LittleEndian.PutUint32(x.bytes[at:], uint32(to-at-4)) }

func (x avx2) relative(to label, opcode ...byte) {
	x.put(opcode...)
	x.refer(to)
	x.put32(0)
}

// fetch puts a value in a given physical register.
func (x avx2) fetch(physical int, r reg) {
	switch v := x.registers[r]; {
	case v.constant:
		x.legacy(0xc7, 0, direct(physical))
		x.put32(v.word)
	case v.physical == unassigned:
		x.transfer(false, v.vector, physical, x.registers[v.base].physical, v.offset)
	case v.physical == physical:
	case v.vector:
		x.vector(vmovupsLoad, physical, 0, direct(v.physical))
	default:
		x.legacy(movLoad|wide, physical, direct(v.physical))
	}
}

// held gives a physical register with a value in it: its own, or else the spare.
func (x avx2) held(r reg, spare int) int {
	if physical := x.registers[r].physical; physical != unassigned {
		return physical
	}
	x.fetch(spare, r)
	return spare
}

func (x avx2) operand(r reg, spare int) operand {
	if v := x.registers[r]; v.physical == unassigned && !v.constant {
		return indirect(x.registers[v.base].physical, v.offset)
	}
	return direct(x.held(r, spare))
}

func (x avx2) address(in *instruction) operand {
	at := indirect(x.held(in.a, rax), int(in.imm))
	if in.b != 0 {
		at.index = x.held(in.b, rcx)
	}
	return at
}

func (x avx2) encode(in *instruction) {
	if in.dst == 0 {
		x.effect(in)
		return
	}
	v := x.registers[in.dst]
	dst := v.physical
	switch {
	case in.op == opMove && dst == unassigned:
		dst = x.held(in.a, map[bool]int{false: rax, true: ymm14}[v.vector])
	case in.op == opMove:
		x.fetch(dst, in.a)
	case v.vector:
		if dst == unassigned {
			dst = ymm14
		}
		x.vectorResult(in, dst)
	default:
		// Two-operand forms overwrite their first operand before they read the others.
		if dst == unassigned || in.op == opArithmetic && x.overlaps(in, dst) {
			dst = rax
		}
		if x.scalarResult(in, dst); v.physical != unassigned && dst != v.physical {
			x.legacy(movLoad, v.physical, direct(dst))
		}
	}
	if v.physical == unassigned {
		x.transfer(true, v.vector, dst, rbx, v.offset)
	}
}

func (x avx2) overlaps(in *instruction, dst int) bool {
	return in.alu == ir.Select || in.alu != ir.Add && x.registers[in.b].physical == dst
}

// Condition codes. The lowest bit negates one.
var conditions = map[ir.Op]int{ir.ULt: 2, ir.Eq: 4, ir.SLt: 12, ir.UMax: 2, ir.UMin: 7, ir.SMax: 12, ir.SMin: 15}

// classic does one of the eight original two-operand instructions.
func (x avx2) classic(opcode, physical int, r reg) {
	if v := x.registers[r]; v.constant {
		x.legacy(immediate, opcode>>3, direct(physical))
		x.put32(v.word)
	} else {
		x.legacy(opcode, physical, x.operand(r, rcx))
	}
}

var (
	classicOpcodes = map[ir.Op]int{ir.Add: 0x03, ir.Or: 0x0b, ir.And: 0x23, ir.Sub: 0x2b, ir.Xor: 0x33}
	// For each shift: the scalar's and the vector's opcode extension, then the opcodes with a variable count.
	shiftOpcodes = map[ir.Op][4]int{ir.Shl: {4, 6, 0x12f7, 0x1247}, ir.UShr: {5, 2, 0x32f7, 0x1245}, ir.SShr: {7, 4, 0x22f7, 0x1246}}
)

func (x avx2) scalarResult(in *instruction, dst int) {
	switch in.op {
	case opFirstLane:
		x.vector(0x117e|narrow, x.held(in.a, ymm14), 0, direct(dst))
	case opMaskBits:
		if source := direct(x.held(in.a, ymm14)); x.doubled {
			x.evex(vpmovd2m, k1, 0, source)
			x.vex(kmovToBits|narrow, dst, 0, direct(k1))
		} else {
			x.vex(0x0150, dst, 0, source)
		}
	case opLowestBit:
		source := x.operand(in.a, rcx)
		x.put(0xf3)
		x.legacy(0x0fbc, dst, source)
	case opLoad:
		x.legacy(movLoad, dst, x.address(in))
	default:
		x.scalarArithmetic(in, dst)
	}
}

func (x avx2) scalarArithmetic(in *instruction, dst int) {
	second := x.registers[in.b]
	switch {
	case in.alu == ir.Select:
		x.fetch(dst, in.b)
		x.classic(compare, x.held(in.a, rdx), x.zero())
		x.legacy(cmov|conditions[ir.Eq], dst, x.operand(in.c, rcx))
		return
	case in.alu == ir.Add && second.constant:
		x.legacy(lea, dst, indirect(x.held(in.a, rax), int(int32(second.word))))
		return
	case in.alu == ir.Add && second.physical != unassigned:
		x.legacy(lea, dst, operand{memory: true, base: x.held(in.a, rax), index: second.physical})
		return
	}
	switch x.fetch(dst, in.a); in.alu {
	case ir.Mul:
		x.legacy(0x0faf, dst, x.operand(in.b, rcx))
	case ir.MulHigh:
		x.legacy(0x0faf|wide, dst, x.operand(in.b, rcx))
		x.legacy(0xc1|wide, shiftOpcodes[ir.UShr][0], direct(dst))
		x.put(32)
	case ir.Shl, ir.UShr, ir.SShr:
		if second.constant {
			x.legacy(0xc1, shiftOpcodes[in.alu][0], direct(dst))
			x.put(byte(second.word & 31))
		} else {
			x.vex(shiftOpcodes[in.alu][2]|narrow, dst, x.held(in.b, rcx), direct(dst))
		}
	case ir.UMin, ir.UMax, ir.SMin, ir.SMax:
		other := x.operand(in.b, rcx)
		x.legacy(compare, dst, other)
		x.legacy(cmov|conditions[in.alu], dst, other)
	case ir.Eq, ir.ULt, ir.SLt:
		x.classic(compare, dst, in.b)
		x.legacy(0x0f90|conditions[in.alu], 0, direct(rcx))
		x.legacy(0x0fb6, dst, direct(rcx))
		x.legacy(0xf7, 3, direct(dst)) // neg
	default:
		x.classic(classicOpcodes[in.alu], dst, in.b)
	}
}

func (x avx2) zero() reg { return x.newRegister(register{constant: true}) }

func (x avx2) effect(in *instruction) {
	const jump, notEqual, notNegative = 0xe9, 0x85, 0x89
	switch in.op {
	case opStore:
		if x.registers[in.c].vector {
			x.vector(vmovupsStore, x.held(in.c, ymm14), 0, x.address(in))
		} else {
			x.legacy(movStore, x.held(in.c, rdx), x.address(in))
		}
	case opStoreQuad:
		x.vector(vmovupsStore|narrow, x.held(in.c, ymm14), 0, x.address(in))
	case opStoreUpperQuad:
		x.vector(extractQuad, x.held(in.c, ymm14), 0, x.address(in))
		x.put(in.quad)
	case opSwap:
		x.legacy(lea|wide, rcx, x.address(in))
		x.fetch(rax, in.c)
		next := x.held(in.d, rdx)
		x.put(0xf0)
		x.legacy(0x0fb1, next, indirect(rcx, 0))
		x.relative(in.label, 0x0f, notEqual)
	case opJump:
		x.relative(in.label, jump)
	case opBranch:
		x.classic(compare, x.held(in.a, rax), in.b)
		x.relative(in.label, 0x0f, byte(0x80|conditions[in.alu]^int(in.imm)))
	case opRepeat:
		x.legacy(immediate|wide, classicOpcodes[ir.Sub]>>3, indirect(r15, fuelAt))
		x.put32(uint32(in.imm))
		x.relative(in.label, 0x0f, notNegative)
		x.relative(in.label, 0x48, lea, 0x05) // into rax
		x.relative(x.pause, jump)
	case opBarrier:
		x.put(0x48, lea, 0x05, 0, 0, 0, 0)
		site := len(x.bytes) - 4
		x.transfer(true, false, rax, rbx, gangResumeAt)
		x.transfer(false, false, rbx, rbx, nextFrameAt)
		x.jumpThrough(indirect(rbx, gangResumeAt))
		x.patch(site, len(x.bytes))
	case opFinish:
		x.fetch(rax, x.zero())
		x.suspend()
	}
}
