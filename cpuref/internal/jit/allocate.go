package jit

import (
	"cmp"
	"slices"
)

// interval is the instructions, first to last, before which a register holds something of use.
type interval struct {
	reg         reg
	first, last int
	weight      float64
}

type loopSpan struct{ top, bottom int }

// findLoops gives, for each instruction, the last one that jumps back to it.
func (l *listing) findLoops() (bottoms map[int]int) {
	bottoms = map[int]int{}
	placed := make([]int, l.labels+1)
	for i, in := range l.instructions {
		if in.op == opLabel {
			placed[in.label] = i + 1
		} else if top := placed[in.label] - 1; top >= 0 {
			bottoms[top] = i
		}
	}
	return bottoms
}

func (l *listing) findIntervals() []interval {
	const turnsAssumed, deepestCounted = 8, 6
	intervals, bottoms := make([]interval, len(l.registers)), l.findLoops()
	var open []loopSpan
	weight := 1.0
	touch := func(r reg, at int) {
		if r <= frameReg || l.registers[r].constant {
			return
		}
		v := &intervals[r]
		if v.reg == 0 && !l.registers[r].preset {
			v.first = at
		}
		v.reg, v.last, v.weight = r, max(v.last, at), v.weight+weight
		// What comes into a loop from outside must last through all its turns.
		if i := slices.IndexFunc(open, func(loop loopSpan) bool { return loop.top >= v.first }); i >= 0 {
			v.last = max(v.last, open[i].bottom)
		}
	}
	for i, in := range l.instructions {
		if bottom, isTop := bottoms[i]; isTop {
			open = append(open, loopSpan{i, bottom})
		}
		weight = 1
		for range min(len(open), deepestCounted) {
			weight *= turnsAssumed
		}
		for _, r := range in.sources() {
			touch(r, i)
		}
		touch(in.dst, i+1)
		for len(open) > 0 && open[len(open)-1].bottom == i {
			open = open[:len(open)-1]
		}
	}
	return slices.DeleteFunc(intervals, func(v interval) bool { return v.reg == 0 })
}

// occupancy has a bit for each instruction before which a physical register is taken.
type occupancy []uint64

func (v interval) bitsIn(word int) uint64 {
	return ^uint64(0) << max(v.first-64*word, 0) & (^uint64(0) >> max(64*word+63-v.last, 0))
}

func (o occupancy) take(v interval) bool {
	for word := v.first / 64; word <= v.last/64; word++ {
		if o[word]&v.bitsIn(word) != 0 {
			return false
		}
	}
	for word := v.first / 64; word <= v.last/64; word++ {
		o[word] |= v.bitsIn(word)
	}
	return true
}

// allocate gives physical registers to the most densely used values. The others, and all that outlive
// a barrier, stay in the frame for their whole lives.
func (l *listing) allocate(t *target) {
	intervals := l.findIntervals()
	density := func(v interval) float64 { return v.weight / float64(v.last-v.first+1) }
	byDensity := slices.Clone(intervals)
	slices.SortFunc(byDensity, func(a, b interval) int { return cmp.Or(cmp.Compare(density(b), density(a)), cmp.Compare(a.reg, b.reg)) })
	barriers := make(occupancy, len(l.instructions)/64+1)
	for i, in := range l.instructions {
		if in.op == opBarrier {
			barriers.take(interval{first: i, last: i})
		}
	}
	for vector, physicals := range map[bool][]int{false: t.scalars, true: t.vectors} {
		taken := make([]occupancy, len(physicals))
		for i := range taken {
			taken[i] = slices.Clone(barriers)
		}
		for _, v := range byDensity {
			if r := &l.registers[v.reg]; r.vector == vector {
				if i := slices.IndexFunc(taken, func(o occupancy) bool { return o.take(v) }); i >= 0 {
					r.physical = physicals[i]
				}
			}
		}
	}
	l.assignSlots(slices.DeleteFunc(intervals, func(v interval) bool {
		return l.registers[v.reg].physical != unassigned || l.registers[v.reg].preset
	}))
}

func (l *listing) assignSlots(spilled []interval) {
	ending := slices.Clone(spilled)
	slices.SortFunc(spilled, func(a, b interval) int { return cmp.Compare(a.first, b.first) })
	slices.SortFunc(ending, func(a, b interval) int { return cmp.Compare(a.last, b.last) })
	var free []int
	for _, v := range spilled {
		for ; ending[0].last < v.first; ending = ending[1:] {
			free = append(free, l.registers[ending[0].reg].offset)
		}
		if len(free) == 0 {
			free = append(free, l.frameSlot())
		}
		r := &l.registers[v.reg]
		r.base, r.offset, free = frameReg, free[len(free)-1], free[:len(free)-1]
	}
}
