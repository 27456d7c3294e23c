package jit

import "github.com/twinsim/twinsim/internal/ir"

// vectorForm is an instruction on one or two vectors.
type vectorForm struct {
	opcode int
	// immediate is one more than the byte that follows, if one does.
	immediate         int
	commutes, swapped bool
}

var vectorForms = map[ir.Op]vectorForm{
	ir.Add: {opcode: 0x11fe, commutes: true}, ir.Sub: {opcode: 0x11fa}, ir.Mul: {opcode: 0x1240, commutes: true},
	ir.And: {opcode: 0x11db, commutes: true}, ir.Or: {opcode: 0x11eb, commutes: true}, ir.Xor: {opcode: 0x11ef, commutes: true},
	ir.UMin: {opcode: 0x123b, commutes: true}, ir.UMax: {opcode: 0x123f, commutes: true},
	ir.SMin: {opcode: 0x1239, commutes: true}, ir.SMax: {opcode: 0x123d, commutes: true},
	ir.Shl: {opcode: shiftOpcodes[ir.Shl][3]}, ir.UShr: {opcode: shiftOpcodes[ir.UShr][3]}, ir.SShr: {opcode: shiftOpcodes[ir.SShr][3]},
	ir.Eq: {opcode: 0x1176, commutes: true}, ir.SLt: {opcode: 0x1166, swapped: true},
	ir.FEq: {opcode: 0x01c2, immediate: 1, commutes: true}, ir.FLt: {opcode: 0x01c2, immediate: 2}, ir.FLe: {opcode: 0x01c2, immediate: 3},
	ir.FAdd: {opcode: 0x0158, commutes: true}, ir.FSub: {opcode: 0x015c}, ir.FMul: {opcode: 0x0159, commutes: true}, ir.FDiv: {opcode: 0x015e},
	ir.FMin: {opcode: 0x015d}, ir.FMax: {opcode: 0x015f}, ir.FSqrt: {opcode: 0x0151}, ir.SToF: {opcode: 0x015b}, ir.FToS: {opcode: 0x215b},
	ir.Round: {opcode: 0x1308, immediate: 9}, ir.Floor: {opcode: 0x1308, immediate: 10},
	ir.Ceil: {opcode: 0x1308, immediate: 11}, ir.Trunc: {opcode: 0x1308, immediate: 12},
}

func (x avx2) apply(form vectorForm, dst int, a, b reg) {
	if form.swapped || form.commutes && x.registers[a].physical == unassigned {
		a, b = b, a
	}
	if b == 0 {
		x.applyTo(form, dst, 0, x.operand(a, ymm14))
	} else {
		x.applyTo(form, dst, x.held(a, ymm14), x.operand(b, ymm15))
	}
}

func (x avx2) applyTo(form vectorForm, dst, first int, second operand) {
	if x.doubled && compares(form) {
		defer x.evex(vpmovm2d, dst, 0, direct(k1))
		dst = k1
	}
	if x.vector(form.opcode, dst, first, second); form.immediate != 0 {
		x.put(byte(form.immediate - 1))
	}
}

func (x avx2) vectorResult(in *instruction, dst int) {
	switch in.op {
	case opShift:
		x.vector(0x1172, shiftOpcodes[in.alu][1], dst, direct(x.held(in.a, ymm14)))
		x.put(byte(in.imm))
	case opAndNot:
		x.apply(vectorForm{opcode: 0x11df, swapped: true}, dst, in.a, in.b)
	case opZip:
		x.apply(vectorForm{opcode: []int{0x1162, 0x116a, 0x116c | pairs, 0x116d | pairs}[in.imm]}, dst, in.a, in.b)
	case opSplat:
		source := x.operand(in.a, rax)
		if !source.memory {
			x.vector(0x116e|narrow, dst, 0, source)
			source = direct(dst)
		}
		x.vector(vbroadcastss, dst, 0, source)
	case opLoad:
		x.vector(vmovupsLoad, dst, 0, x.address(in))
	case opArithmeticLoad:
		x.applyTo(vectorForms[in.alu], dst, x.held(in.c, ymm14), x.address(in))
	case opLoadSplat:
		x.vector(vbroadcastss, dst, 0, x.address(in))
	case opLoadQuad:
		x.vector(vmovupsLoad|narrow, dst, 0, x.address(in))
	case opLoadUpperQuad:
		x.vector(insertQuad, dst, x.held(in.c, ymm14), x.address(in))
		x.put(in.quad)
	default:
		x.vectorArithmetic(in, dst)
	}
}

func (x avx2) vectorArithmetic(in *instruction, dst int) {
	switch {
	case in.alu == ir.Select && x.doubled:
		x.chooseBits(dst, in)
	case in.alu == ir.Select:
		mask := x.held(in.a, ymm15)
		x.vector(0x134a, dst, x.held(in.c, ymm14), x.operand(in.b, ymm14))
		x.put(byte(mask << 4))
	case in.alu == ir.MulHigh: // the odd lanes, then the even ones
		x.vector(vmovshdup, ymm14, 0, x.operand(in.a, ymm14))
		x.vector(vmovshdup, ymm15, 0, x.operand(in.b, ymm15))
		x.vector(vpmuludq, ymm15, ymm14, direct(ymm15))
		if x.apply(vectorForm{opcode: vpmuludq}, ymm14, in.a, in.b); x.doubled {
			x.joinHighWords(dst)
			return
		}
		x.vector(vmovshdup, ymm14, 0, direct(ymm14))
		x.vector(0x1302, dst, ymm14, direct(ymm15))
		x.put(0xaa)
	default:
		x.apply(vectorForms[in.alu], dst, in.a, in.b)
	}
}
