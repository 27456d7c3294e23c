package jit

import "github.com/twinsim/twinsim/internal/ir"

// AVX-512 has the opcodes of AVX2 under another prefix. Its comparisons give a mask register, which is turned
// back into a vector at once, so that a boolean is the same on every target.
var avx512Target = &target{
	name: "AVX-512", lanes: 16, context: r15, frame: rbx, scalars: avx2Target.scalars,
	vectors:  append([]int{16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}, avx2Target.vectors...),
	peephole: foldLoads, newEncoder: func(a *assembly) encoder { return avx2{a, true} },
}

const (
	k1         = 1
	masked     = 1 << 18 // only the lanes in k1 are written
	vpmovm2d   = 0x2238
	vpmovd2m   = 0x2239
	vpternlogd = 0x1325
	kmovToMask = 0x0192
	kmovToBits = 0x0193
)

func (x avx2) evex(opcode, physical, second int, rm operand) {
	const unit = 64
	extension := physical>>3&1<<3 | rm.index>>3<<2 | rm.base>>3&1<<1 | physical>>4
	if !rm.memory {
		extension |= rm.base >> 4 << 2
	}
	length := 2 - 2*min(opcode&narrow, 1)
	x.put(0x62, byte(^extension<<4|opcode>>8&15), byte(min(opcode&pairs, 1)<<7|^second&15<<3|4|opcode>>12&3),
		byte(length<<5|^second>>4&1<<3|min(opcode&masked, k1)), byte(opcode))
	// A short displacement counts in units of the access, which is a whole vector but for these.
	whole := length == 2 && opcode != vbroadcastss && opcode != insertQuad && opcode != extractQuad
	if scaled := rm.displacement / unit; whole && rm.displacement%unit == 0 && scaled == int(int8(scaled)) {
		rm.displacement = scaled
		x.address8or32(physical, rm, true)
	} else {
		x.address8or32(physical, rm, false)
	}
}

// chooseBits is a select that overwrites one of its operands, whichever it may.
func (x avx2) chooseBits(dst int, in *instruction) {
	const maskFirst, trueFirst, falseFirst = 0xca, 0xe2, 0xb8
	second, third, table := in.b, in.c, maskFirst
	switch dst {
	case x.registers[in.b].physical:
		second, table = in.a, trueFirst
	case x.registers[in.c].physical:
		second, third, table = in.a, in.b, falseFirst
	default:
		x.fetch(dst, in.a)
	}
	x.vector(vpternlogd, dst, x.held(second, ymm15), x.operand(third, ymm15))
	x.put(byte(table))
}

// joinHighWords moves the high words of the products in ymm14 down among those in ymm15.
func (x avx2) joinHighWords(dst int) {
	x.fetch(rax, x.newRegister(register{constant: true, word: 0x5555}))
	x.vex(kmovToMask|narrow, k1, 0, direct(rax))
	x.vector(vmovshdup|masked, ymm15, 0, direct(ymm14))
	x.vector(vmovupsLoad, dst, 0, direct(ymm15))
}

func compares(form vectorForm) bool {
	return form.opcode == vectorForms[ir.Eq].opcode || form.opcode == vectorForms[ir.SLt].opcode || form.opcode == vectorForms[ir.FEq].opcode
}
