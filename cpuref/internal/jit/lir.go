package jit

import "github.com/twinsim/twinsim/internal/ir"

// reg is a virtual register. Zero stands for none.
type reg int32

// The two registers that every target reserves.
const (
	contextReg reg = 1 + iota // the thread's context
	frameReg                  // the running gang's frame
)

// The start of a context, in bytes. Pointers and constants follow.
const (
	fuelAt         = 0
	resumeAt       = 8
	frameAt        = 16
	inputsAt       = 32
	savedScalarsAt = 256
	savedVectorsAt = 512
	scratchAt      = 2560
	contextHeader  = 3712
)

// The start of a frame, in bytes. Pointers to private memory and spilled registers follow.
const (
	gangResumeAt = 0
	nextFrameAt  = 8
	gangAt       = 16
	frameHeader  = 64
)

// slotBytes is the room that any register takes in memory.
func slotBytes() int { return 4 * max(Lanes(), 8) }

const unassigned = -1

// register says where a virtual register lives: in a physical one, or else at its home.
type register struct {
	vector bool
	// A constant scalar lives nowhere but in the instructions that use it.
	constant bool
	word     uint32
	physical int
	// A mutable register is a Var, and is set in several places.
	mutable bool
	// A preset register has its value at its home before the code starts.
	preset bool
	base   reg
	offset int
}

type opcode uint8

// An access is to the pointer a, plus the words b, plus imm bytes.
const (
	opMove           opcode = iota
	opArithmetic            // alu on scalars or vectors. Float minimum, maximum and conversion are the processor's own
	opArithmeticLoad        // alu on the vector c, and one that is loaded
	opShift                 // a vector by imm bits
	opAndNot                // a &^ b
	opZip                   // interleaves within each quad of words, as imm says
	opSplat                 // a scalar into every lane
	opFirstLane             // lane 0 as a scalar
	opMaskBits              // a bit for each true lane
	opLowestBit             // the number of the lowest set bit
	opLoad                  // a scalar or a whole vector
	opLoadSplat             // one word into every lane
	opLoadQuad              // the lower quad
	opLoadUpperQuad         // c, with one of its upper quads replaced

	opStore // c
	opStoreQuad
	opStoreUpperQuad
	opSwap // atomically replaces c by d, or goes to the label
	opLabel
	opJump
	opBranch  // goes to the label if alu holds of a and b, or if it fails and imm is 1
	opRepeat  // goes back to the label, by way of Go once the fuel is spent; imm is the cost
	opBarrier // passes control to the next gang
	opFinish
)

// The kinds of opZip.
const (
	zipLowWords = iota
	zipHighWords
	zipLowPairs
	zipHighPairs
)

type label int32

type instruction struct {
	op         opcode
	alu        ir.Op
	quad       byte
	dst        reg
	a, b, c, d reg
	imm        int32
	label      label
}

func (in *instruction) sources() [4]reg { return [4]reg{in.a, in.b, in.c, in.d} }

// listing is a function in terms that every target shares.
type listing struct {
	instructions []instruction
	registers    []register
	labels       int
	// context is the first contents of a thread's context.
	context    []uint32
	frameBytes int
}

func (l *listing) newRegister(r register) reg {
	r.physical = unassigned
	l.registers = append(l.registers, r)
	return reg(len(l.registers) - 1)
}

func (l *listing) newLabel() label {
	l.labels++
	return label(l.labels)
}

func (l *listing) emit(in instruction) { l.instructions = append(l.instructions, in) }

func (l *listing) define(vector bool, in instruction) reg {
	in.dst = l.newRegister(register{vector: vector})
	l.emit(in)
	return in.dst
}

func (l *listing) move(dst, source reg) { l.emit(instruction{op: opMove, dst: dst, a: source}) }

func (l *listing) copyOf(source reg) reg {
	return l.define(l.registers[source].vector, instruction{op: opMove, a: source})
}

func (l *listing) op(alu ir.Op, a, b reg) reg {
	return l.define(l.registers[a].vector, instruction{op: opArithmetic, alu: alu, a: a, b: b})
}

func (l *listing) choose(condition, a, b reg) reg {
	return l.define(l.registers[a].vector, instruction{op: opArithmetic, alu: ir.Select, a: condition, b: a, c: b})
}

func (l *listing) andNot(a, b reg) reg { return l.define(true, instruction{op: opAndNot, a: a, b: b}) }

func (l *listing) place(at label) { l.emit(instruction{op: opLabel, label: at}) }

func (l *listing) jump(to label) { l.emit(instruction{op: opJump, label: to}) }

// branch jumps when a comparison comes out as wanted.
func (l *listing) branch(comparison ir.Op, a, b reg, wanted bool, to label) {
	in := instruction{op: opBranch, alu: comparison, a: a, b: b, label: to}
	if !wanted {
		in.imm = 1
	}
	l.emit(in)
}

func (l *listing) contextSlot(contents []uint32) int {
	offset := 4 * len(l.context)
	l.context = append(append(l.context, contents...), make([]uint32, slotBytes()/4-len(contents))...)
	return offset
}

func (l *listing) frameSlot() int {
	l.frameBytes += slotBytes()
	return l.frameBytes - slotBytes()
}
