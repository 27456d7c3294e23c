package jit

import "github.com/twinsim/twinsim/internal/ir"

// maxStoreRun is how many words of a struct are stored together. The scratch area must hold them.
const maxStoreRun = 16

// writers gives the mask of the lanes that make an access. Only these ever write, and their indices are in range.
func (s *selector) writers(in *ir.Inst) reg {
	if in.Args[1].Is(ir.True) {
		return s.mask
	}
	return s.both(s.mask, s.of(in.Args[1]).vector)
}

// store does the stores at the start of block that share an index, and returns how many.
func (s *selector) store(block []*ir.Inst) int {
	s.epoch++
	in := block[0]
	index, mask := s.of(in.Args[0]), s.writers(in)
	start := address{s.pointers[in.Mem], index.scalar, 0}
	switch {
	case !s.varying.Varies(in):
		end := s.newLabel()
		if !in.Args[1].Is(ir.True) {
			s.branchOn(in.Args[1], false, end)
		}
		s.write(opStore, start.plus(int(in.Imm)), s.of(in.Args[2]).scalar)
		s.place(end)
		return 1
	case index.pattern == certain && index.stride == 1 && mask != 0 && in.Mem.Space != ir.Storage:
		// No other thread sees this memory, so the inactive lanes may write back what they find.
		at := s.firstAddress(in, int(in.Imm), nil)
		s.write(opStore, at, s.choose(mask, s.of(in.Args[2]).vector, s.read(opLoad, true, at)))
		return 1
	}
	run := ir.AccessRun(block, maxStoreRun)
	contiguous := index.pattern >= likely && index.stride == 1
	if contiguous {
		run = run[:1]
	}
	pieces, slow, end := s.cutIntoPieces(run), s.newLabel(), s.newLabel()
	if contiguous || index.pattern == certain && index.stride <= maxStride && 4*len(pieces) == len(run) {
		regular := mask
		if index.pattern == likely {
			start.index = s.firstLane(index.vector)
			regular = s.both(mask, s.follows(index.vector, start.index, 1))
		}
		if regular != 0 {
			s.skipUnlessAll(regular, slow)
		}
		for _, p := range pieces {
			s.storePiece(p, start.plus(p.offset), int(index.stride))
		}
		if regular == 0 {
			return len(run)
		}
		s.jump(end)
	}
	s.place(slow)
	s.scatter(in, mask, pieces)
	s.place(end)
	return len(run)
}

// piece is one word of each lane, or four consecutive ones.
type piece struct {
	offset int
	words  []reg
}

func (s *selector) cutIntoPieces(run []*ir.Inst) (pieces []piece) {
	for len(run) > 0 {
		p, count := piece{offset: int(run[0].Imm)}, 1
		if len(ir.AccessRun(run, 4)) == 4 {
			count = 4
		}
		for _, in := range run[:count] {
			p.words = append(p.words, s.of(in.Args[2]).vector)
		}
		pieces, run = append(pieces, p), run[count:]
	}
	return pieces
}

// storePiece writes every lane: single words side by side, quads a stride apart.
func (s *selector) storePiece(p piece, at address, stride int) {
	if len(p.words) == 1 {
		s.write(opStore, at, p.words[0])
		return
	}
	rows := s.transpose([4]reg(p.words))
	for lane := range s.target.lanes {
		in := s.access(opStoreQuad+opcode(min(lane/4, 1)), at.plus(lane*stride), rows[lane%4])
		in.quad = byte(lane / 4)
		s.emit(in)
	}
}

// eachLane loops over the lanes of a mask, giving the lane and the address that it accesses.
func (s *selector) eachLane(in *ir.Inst, mask reg, body func(lane reg, at address)) {
	s.write(opStore, scratch(0), s.of(in.Args[0]).vector)
	top, end, rest := s.newLabel(), s.newLabel(), s.copyOf(s.allLanes())
	if mask != 0 {
		rest = s.maskBits(mask)
		s.branch(ir.Eq, rest, s.word(0), true, end)
	}
	s.place(top)
	lane := s.define(false, instruction{op: opLowestBit, a: rest})
	body(lane, address{pointer: s.pointers[in.Mem], index: s.read(opLoad, false, scratch(0).at(lane))})
	s.emit(instruction{op: opArithmetic, alu: ir.And, dst: rest, a: rest, b: s.op(ir.Add, rest, s.word(ir.True))})
	s.branch(ir.Eq, rest, s.word(0), false, top)
	s.place(end)
}

func (s *selector) scatter(in *ir.Inst, mask reg, pieces []piece) {
	staged, slot := make([]address, len(pieces)), 1
	for i, p := range pieces {
		staged[i], slot = scratch(slot), slot+len(p.words)
		s.storePiece(p, staged[i], 4)
	}
	s.eachLane(in, mask, func(lane reg, at address) {
		quad := s.op(ir.Shl, lane, s.word(2))
		for i, p := range pieces {
			if len(p.words) == 1 {
				s.write(opStore, at.plus(p.offset), s.read(opLoad, false, staged[i].at(lane)))
			} else {
				s.write(opStoreQuad, at.plus(p.offset), s.read(opLoadQuad, true, staged[i].at(quad)))
			}
		}
	})
}

func (s *selector) atomic(in *ir.Inst) value {
	s.epoch++
	operands, expectations, results := scratch(1), scratch(2), scratch(3)
	if s.write(opStore, operands, s.of(in.Args[2]).vector); in.Kind == ir.AtomicCompareExchange {
		s.write(opStore, expectations, s.of(in.Args[3]).vector)
	}
	s.eachLane(in, s.writers(in), func(lane reg, at address) {
		at = at.plus(int(in.Imm))
		retry, done, next := s.newLabel(), s.newLabel(), s.read(opLoad, false, operands.at(lane))
		s.place(retry)
		old := s.read(opLoad, false, at)
		switch in.Kind {
		case ir.AtomicExchange:
		case ir.AtomicCompareExchange:
			next = s.choose(s.op(ir.Eq, old, s.read(opLoad, false, expectations.at(lane))), next, old)
		default:
			next = s.op(ir.Combiner[in.Kind], old, next)
		}
		if s.shared(in.Mem) {
			s.branch(ir.Eq, old, next, true, done)
			swap := s.access(opSwap, at, old)
			swap.d, swap.label = next, retry
			s.emit(swap)
		} else {
			s.write(opStore, at, next)
		}
		if s.place(done); s.useCounts[in.ID] > 0 {
			s.write(opStore, results.at(lane), old)
		}
	})
	return value{vector: s.both(s.read(opLoad, true, results), s.writers(in))}
}
