package jit

import (
	"encoding/binary"

	"github.com/twinsim/twinsim/internal/ir"
)

// Go and the operating system own x18 and x27 to x30.
const (
	x13, x14, x15, x16, x17 = 13, 14, 15, 16, 17 // scratch
	x19, x20                = 19, 20
	zeroRegister            = 31
	v29, v30, v31           = 29, 30, 31 // scratch
)

var neonTarget = &target{
	name: "NEON", lanes: 4, flushesEarly: true, context: x20, frame: x19,
	scalars:    []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 21, 22, 23, 24, 25},
	vectors:    []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28},
	newEncoder: func(a *assembly) encoder { return neon{a} },
}

type neon struct{ *assembly }

const (
	armAdd64     = 0x8b000000
	armSubs      = 0x6b000000
	armOrr       = 0x2a000000
	armCsel      = 0x1a800000
	armBranch    = 0x14000000
	armSkipIf    = 0x54000040 // b.cond over one instruction
	armJumpTo    = 0xd61f0000
	armVectorOrr = 0x4ea01c00
	armLaneToW   = 0x0e043c00
	// Loads with a scaled offset. Clearing armLoadBit makes a store.
	armLoadW, armLoadX, armLoadQ = 0xb9400000, 0xf9400000, 0x3dc00000
	armLoadBit                   = 1 << 22
)

func (n neon) three(opcode uint32, d, a, b int) { n.put32(opcode | uint32(b<<16|a<<5|d)) }

func (n neon) constant(physical int, word uint32) {
	if n.put32(0x52800000 | word&0xffff<<5 | uint32(physical)); word>>16 != 0 {
		n.put32(0x72a00000 | word>>16<<5 | uint32(physical))
	}
}

// offsetBy gives a register that holds base + offset.
func (n neon) offsetBy(base, offset int) int {
	if offset == 0 {
		return base
	}
	n.constant(x17, uint32(offset))
	n.three(0x8b20c000, x17, base, x17) // add, extending the sign
	return x17
}

func (n neon) memory(opcode uint32, size, physical, base, offset int) {
	const unsignedOffsetBit = 1 << 24
	switch {
	case offset >= 0 && offset%size == 0 && offset/size < 1<<12:
		n.three(opcode|uint32(offset/size<<10), physical, base, 0)
	case offset >= -256 && offset < 256:
		n.three(opcode&^unsignedOffsetBit|uint32(offset&0x1ff<<12), physical, base, 0)
	default:
		n.three(opcode, physical, n.offsetBy(base, offset), 0)
	}
}

func (n neon) transfer(save, vector bool, physical, base, offset int) {
	opcode, size := uint32(armLoadX), 8
	if vector {
		opcode, size = armLoadQ, 16
	}
	if save {
		opcode &^= armLoadBit
	}
	n.memory(opcode, size, physical, base, offset)
}

func (n neon) resume() {
	n.transfer(false, false, x16, x20, resumeAt)
	n.three(armJumpTo, 0, x16, 0)
}

func (n neon) suspend() {
	n.transfer(true, false, x16, x20, resumeAt)
	n.put32(0xd65f03c0)
}

func (n neon) patch(at, to int) {
	binary.LittleEndian.PutUint32(n.bytes[at:], armBranch|uint32(to-at)/4&0x3ffffff)
}

func (n neon) jump(to label) {
	n.refer(to)
	n.put32(armBranch)
}

// jumpIf goes by way of a plain branch, since a conditional one reaches only 1 MiB.
func (n neon) jumpIf(condition uint32, to label) {
	n.put32(armSkipIf | condition ^ 1)
	n.jump(to)
}

// addressAhead puts in x16 the address of the instruction that many further on.
func (n neon) addressAhead(instructions uint32) { n.put32(0x10000000 | instructions<<5 | x16) }

func (n neon) held(r reg, spare int) int {
	switch v := n.registers[r]; {
	case v.constant:
		n.constant(spare, v.word)
	case v.physical == unassigned:
		n.transfer(false, v.vector, spare, n.registers[v.base].physical, v.offset)
	default:
		return v.physical
	}
	return spare
}

// base gives a register with an access's pointer and index added up.
func (n neon) base(in *instruction) int {
	pointer := n.held(in.a, x16)
	if in.b == 0 {
		return pointer
	}
	n.three(armAdd64|2<<10, x16, pointer, n.held(in.b, x15))
	return x16
}

func (n neon) access(in *instruction, save, vector bool, physical int) {
	opcode, size := uint32(armLoadW), 4
	if vector {
		opcode, size = armLoadQ, 16
	}
	if save {
		opcode &^= armLoadBit
	}
	n.memory(opcode, size, physical, n.base(in), int(in.imm))
}

func spareFor(vector bool) int {
	if vector {
		return v29
	}
	return x14
}

func (n neon) encode(in *instruction) {
	if in.dst == 0 {
		n.effect(in)
		return
	}
	v := n.registers[in.dst]
	dst := v.physical
	if dst == unassigned {
		dst = spareFor(v.vector)
	}
	switch {
	case in.op == opLoad, in.op == opLoadQuad:
		n.access(in, false, v.vector, dst)
	case in.op == opMove:
		if source := n.held(in.a, dst); source != dst && v.vector {
			n.three(armVectorOrr, dst, source, source)
		} else if source != dst {
			n.three(armOrr, dst, zeroRegister, source)
		}
	case v.vector:
		n.vectorResult(in, dst)
	default:
		n.scalarResult(in, dst)
	}
	if v.physical == unassigned {
		n.transfer(true, v.vector, dst, x19, v.offset)
	}
}

var (
	// The lowest bit negates a condition.
	armConditions = map[ir.Op]uint32{ir.Eq: 0, ir.ULt: 3, ir.SLt: 11, ir.UMin: 3, ir.UMax: 8, ir.SMin: 11, ir.SMax: 12}
	armScalarOps  = map[ir.Op]uint32{
		ir.Add: 0x0b000000, ir.Sub: 0x4b000000, ir.Mul: 0x1b007c00, ir.And: 0x0a000000, ir.Or: armOrr, ir.Xor: 0x4a000000,
		ir.Shl: 0x1ac02000, ir.UShr: 0x1ac02400, ir.SShr: 0x1ac02800,
	}
	armVectorOps = map[ir.Op]uint32{
		ir.Add: 0x4ea08400, ir.Sub: 0x6ea08400, ir.Mul: 0x4ea09c00, ir.And: 0x4e201c00, ir.Or: armVectorOrr, ir.Xor: 0x6e201c00,
		ir.Shl: 0x6ea04400, ir.UShr: 0x6ea04400, ir.SShr: 0x4ea04400,
		ir.UMin: 0x6ea06c00, ir.UMax: 0x6ea06400, ir.SMin: 0x4ea06c00, ir.SMax: 0x4ea06400,
		ir.Eq: 0x6ea08c00, ir.SLt: 0x4ea03400, ir.FEq: 0x4e20e400, ir.FLt: 0x6ea0e400, ir.FLe: 0x6e20e400,
		ir.FAdd: 0x4e20d400, ir.FSub: 0x4ea0d400, ir.FMul: 0x6e20dc00, ir.FDiv: 0x6e20fc00, ir.FMin: 0x4ea0c400, ir.FMax: 0x4e20c400,
		ir.FSqrt: 0x6ea1f800, ir.Floor: 0x4e219800, ir.Ceil: 0x4ea18800, ir.Trunc: 0x4ea19800, ir.Round: 0x4e218800,
		ir.SToF: 0x4e21d800, ir.FToS: 0x4ea1b800,
	}
)

func (n neon) scalarResult(in *instruction, dst int) {
	switch in.op {
	case opFirstLane:
		n.three(armLaneToW, dst, n.held(in.a, v29), 0)
	case opMaskBits: // two bits from each half
		n.three(0x6f000400, v29, n.held(in.a, v29), 64-31)
		n.three(0x6f001400, v29, v29, 128-31)
		n.three(armLaneToW, x14, v29, 0)
		n.three(armLaneToW, x15, v29, 2<<3)
		n.three(armOrr|2<<10, dst, x14, x15)
	case opLowestBit:
		n.three(0x5ac00000, dst, n.held(in.a, x14), 0)
		n.three(0x5ac01000, dst, dst, 0)
	default:
		n.scalarArithmetic(in, dst, n.held(in.a, x14), n.held(in.b, x15))
	}
}

func (n neon) scalarArithmetic(in *instruction, dst, a, b int) {
	switch in.alu {
	case ir.Select:
		n.three(armSubs, zeroRegister, a, zeroRegister)
		n.three(armCsel, dst, n.held(in.c, x16), b)
	case ir.MulHigh:
		n.three(0x9ba07c00, dst, a, b)
		n.three(0xd360fc00, dst, dst, 0)
	case ir.UMin, ir.UMax, ir.SMin, ir.SMax:
		n.three(armSubs, zeroRegister, a, b)
		n.three(armCsel|armConditions[in.alu]<<12, dst, a, b)
	case ir.Eq, ir.ULt, ir.SLt:
		n.three(armSubs, zeroRegister, a, b)
		n.three(0x5a800000|(armConditions[in.alu]^1)<<12, dst, zeroRegister, zeroRegister)
	default:
		n.three(armScalarOps[in.alu], dst, a, b)
	}
}

func (n neon) vectorResult(in *instruction, dst int) {
	switch in.op {
	case opShift:
		opcode, count := map[ir.Op]uint32{ir.Shl: 0x4f005400, ir.UShr: 0x6f000400, ir.SShr: 0x4f000400}[in.alu], 64-int(in.imm)
		if in.alu == ir.Shl {
			count = 32 + int(in.imm)
		}
		n.three(opcode, dst, n.held(in.a, v29), count)
	case opAndNot:
		n.three(0x4e601c00, dst, n.held(in.a, v29), n.held(in.b, v30))
	case opZip:
		n.three([]uint32{0x4e803800, 0x4e807800, 0x4ec03800, 0x4ec07800}[in.imm], dst, n.held(in.a, v29), n.held(in.b, v30))
	case opSplat:
		n.three(0x4e040c00, dst, n.held(in.a, x14), 0)
	case opLoadSplat:
		n.three(0x4d40c800, dst, n.offsetBy(n.base(in), int(in.imm)), 0)
	default:
		n.vectorArithmetic(in, dst)
	}
}

func (n neon) vectorArithmetic(in *instruction, dst int) {
	a, b := n.held(in.a, v29), 0
	if in.b != 0 {
		b = n.held(in.b, v30)
	}
	switch opcode := armVectorOps[in.alu]; in.alu {
	case ir.Select:
		n.three(armVectorOrr, v29, a, a)
		n.three(0x6e601c00, v29, b, n.held(in.c, v31))
		n.three(armVectorOrr, dst, v29, v29)
	case ir.MulHigh:
		n.three(0x2ea0c000, v31, a, b)
		n.three(0x6ea0c000, v30, a, b)
		n.three(0x4e805800, dst, v31, v30)
	case ir.UShr, ir.SShr: // a left shift by the negated count
		n.three(0x6ea0b800, v30, b, 0)
		n.three(opcode, dst, a, v30)
	case ir.SLt, ir.FLt, ir.FLe:
		n.three(opcode, dst, b, a)
	case ir.FMin, ir.FMax: // these drop only a quiet NaN
		n.three(opcode, v29, a, a)
		n.three(opcode, dst, v29, b)
	default:
		n.three(opcode, dst, a, b)
	}
}

func (n neon) effect(in *instruction) {
	const notEqual, notNegative = 1, 5
	switch in.op {
	case opStore, opStoreQuad:
		vector := n.registers[in.c].vector
		n.access(in, true, vector, n.held(in.c, spareFor(vector)))
	case opSwap:
		old, next := n.held(in.c, x13), n.held(in.d, x14)
		at := n.offsetBy(n.base(in), int(in.imm))
		n.three(0x885f7c00, x15, at, 0) // ldxr
		n.three(armSubs, zeroRegister, x15, old)
		n.jumpIf(notEqual, in.label)
		n.three(0x88007c00, next, at, x15) // stxr
		n.three(armSubs, zeroRegister, x15, zeroRegister)
		n.jumpIf(notEqual, in.label)
	case opJump:
		n.jump(in.label)
	case opBranch:
		n.three(armSubs, zeroRegister, n.held(in.a, x14), n.held(in.b, x15))
		n.jumpIf(armConditions[in.alu]^uint32(in.imm), in.label)
	case opRepeat:
		n.transfer(false, false, x14, x20, fuelAt)
		n.constant(x15, uint32(in.imm))
		n.three(armSubs|1<<31, x14, x14, x15)
		n.transfer(true, false, x14, x20, fuelAt)
		n.jumpIf(notNegative, in.label)
		n.addressAhead(2)
		n.jump(n.pause)
		n.jump(in.label)
	case opBarrier:
		n.addressAhead(5)
		n.transfer(true, false, x16, x19, gangResumeAt)
		n.transfer(false, false, x19, x19, nextFrameAt)
		n.transfer(false, false, x16, x19, gangResumeAt)
		n.three(armJumpTo, 0, x16, 0)
	case opFinish:
		n.constant(x16, 0)
		n.suspend()
	}
}
