package ir

import "slices"

// Tuning steers Optimize.
type Tuning struct {
	// InputMax gives the largest value of each input that has one.
	InputMax map[InputKind]uint32
	// Evaluate unrolls loops however long, for a Func that should fold to constants.
	Evaluate bool
	// Literal forgoes reasoning about ranges, so that the outcome does not depend on buffer sizes.
	Literal bool
	// Again is for a Func that has been optimised and then changed a little, which needs only one round.
	Again bool
}

const (
	maxRounds        = 4
	maxUnrolledTurns = 16
	maxUnrolledWork  = 6000 // instructions replayed for one loop
	maxSpeculated    = 16   // instructions in an If that becomes selects
	maxPromotedWords = 160
)

// Optimize returns an equivalent Func in SSA form. It folds, shares and hoists pure values, unrolls
// short loops, turns small branches into selects and private arrays into Vars, and drops dead code.
func Optimize(f *Func, tuning Tuning) *Func {
	for round := range maxRounds {
		uses := f.Uses()
		promoted, vars := promotable(f, uses)
		if (round >= 2 || round == 1 && tuning.Again) && len(promoted) == 0 {
			break
		}
		o := &optimizer{
			tuning: tuning, promoted: promoted,
			values: make([]*Inst, f.Insts), current: make([]*Inst, vars), stamps: make([]int, vars),
			written: map[*Memory]bool{}, constants: map[uint32]*Inst{}, shared: map[fingerprint]*Inst{}, memories: map[*Memory]int32{},
			facts: map[*Inst]span{}, rolled: map[*Inst]bool{},
		}
		for i, use := range uses {
			o.written[use.Memory], o.memories[use.Memory] = use.Written, int32(i)
		}
		o.open(false)
		o.replay(f.Body)
		results := make([]*Inst, len(f.Results))
		for i, result := range f.Results {
			results[i] = o.lookup(result)
		}
		f = &Func{Body: o.close(), Results: results, Insts: o.insts, Vars: o.vars}
		dropDeadCode(f)
	}
	return f
}

// promotable numbers, after f's Vars, the words of private memories that are only accessed at constant places.
func promotable(f *Func, uses []Use) (firstVar map[*Memory]int, vars int) {
	if !slices.ContainsFunc(uses, func(use Use) bool { return use.Space == Private }) {
		return nil, f.Vars
	}
	indexed := map[*Memory]bool{}
	Walk(f.Body, func(in *Inst) {
		if in.Mem != nil && (in.Args[0].Op != Const || in.Args[1].Op != Const) {
			indexed[in.Mem] = true
		}
	})
	firstVar, vars = map[*Memory]int{}, f.Vars
	for _, use := range uses {
		if use.Space == Private && !indexed[use.Memory] && use.Words <= maxPromotedWords {
			firstVar[use.Memory] = vars
			vars += use.Words
		}
	}
	return firstVar, vars
}

// optimizer replays a Func into a new one, knowing at each point what every Var holds.
type optimizer struct {
	tuning   Tuning
	promoted map[*Memory]int
	written  map[*Memory]bool

	values  []*Inst      // by old ID
	current []*Inst      // by old Var; nil before its first Set
	trail   []assignment // the earlier contents of current, to undo a branch
	stamps  []int
	stamp   int

	scopes    []*scope
	loop      *loopState
	constants map[uint32]*Inst
	shared    map[fingerprint]*Inst
	memories  map[*Memory]int32
	facts     map[*Inst]span
	rolled    map[*Inst]bool // loops that failed to unroll

	insts, vars, work int
}

type assignment struct {
	variable int
	value    *Inst
}

// scope is a block under construction.
type scope struct {
	block      []*Inst
	isLoop     bool
	broken     bool // it ended in a Break
	shared     []fingerprint
	outerFacts []fact
}

type expression struct {
	op      Op
	imm     uint32
	a, b, c *Inst
	mem     *Memory
}

// fingerprint is an expression in a form that is quick to hash, and that the collector need not scan.
type fingerprint [6]uint32

func (o *optimizer) fingerprint(e expression) fingerprint {
	key := fingerprint{3: e.imm, 4: uint32(e.op)}
	for i, arg := range [...]*Inst{e.a, e.b, e.c} {
		switch {
		case arg == nil:
		case arg.Op != Const:
			key[i] = uint32(arg.ID)
		default:
			key[i], key[4] = arg.Imm, key[4]|(0x100+0x100&truth(arg.Bool))<<(2*i)
		}
	}
	if e.mem != nil {
		key[5] = uint32(o.memories[e.mem])
	}
	return key
}

func (o *optimizer) top() *scope { return o.scopes[len(o.scopes)-1] }

func (o *optimizer) open(isLoop bool) { o.scopes = append(o.scopes, &scope{isLoop: isLoop}) }

func (o *optimizer) close() []*Inst {
	s := o.top()
	o.scopes = o.scopes[:len(o.scopes)-1]
	for _, e := range s.shared {
		delete(o.shared, e)
	}
	for _, f := range slices.Backward(s.outerFacts) {
		o.facts[f.value] = f.span
	}
	return s.block
}

func (o *optimizer) number(in *Inst) *Inst {
	in.ID = int32(o.insts)
	o.insts++
	return in
}

func (o *optimizer) emitAt(level int, in *Inst) *Inst {
	in.level = int16(level)
	o.scopes[level].block = append(o.scopes[level].block, o.number(in))
	return in
}

func (o *optimizer) emit(in *Inst) *Inst { return o.emitAt(len(o.scopes)-1, in) }

// splice moves a closed block into the open one.
func (o *optimizer) splice(block []*Inst) {
	for _, in := range block {
		in.level = int16(len(o.scopes) - 1)
	}
	o.top().block = append(o.top().block, block...)
}

// share returns the value of a pure expression, computed once and outside the loops that do not affect it.
func (o *optimizer) share(e expression) *Inst {
	key := o.fingerprint(e)
	if in := o.shared[key]; in != nil {
		return in
	}
	in := &Inst{Op: e.op, Imm: e.imm, Mem: e.mem, Args: [4]*Inst{e.a, e.b, e.c}}
	in.Bool = givesBool(e.op, in.Args)
	level := 0
	for _, arg := range in.Operands() {
		level = max(level, int(arg.level))
	}
	for e.a != nil && level+1 < len(o.scopes) && !o.scopes[level+1].isLoop {
		level++
	}
	if o.shared[key] = in; level > 0 {
		o.scopes[level].shared = append(o.scopes[level].shared, key)
	}
	return o.emitAt(level, in)
}

func (o *optimizer) word(word uint32) *Inst {
	in := o.constants[word]
	if in == nil {
		in = Word(word)
		o.constants[word] = in
	}
	return in
}

func (o *optimizer) lookup(old *Inst) *Inst {
	switch {
	case old.Op != Const:
		return o.values[old.ID]
	case old.Bool:
		return Truth(old.Imm != 0)
	}
	return o.word(old.Imm)
}

func (o *optimizer) assign(variable int, value *Inst) {
	o.trail = append(o.trail, assignment{variable, o.current[variable]})
	o.current[variable] = value
}

// undo restores the Vars to a mark in the trail, and returns what the changed ones held.
func (o *optimizer) undo(mark int) (latest []assignment) {
	o.stamp++
	for _, earlier := range slices.Backward(o.trail[mark:]) {
		if o.stamps[earlier.variable] != o.stamp {
			o.stamps[earlier.variable] = o.stamp
			latest = append(latest, assignment{earlier.variable, o.current[earlier.variable]})
		}
		o.current[earlier.variable] = earlier.value
	}
	o.trail = o.trail[:mark]
	return latest
}

// variableOf returns the Var that an instruction reads or writes, counting promoted memory.
func (o *optimizer) variableOf(in *Inst) (int, bool) {
	if in.Var != nil {
		return in.Var.ID, true
	}
	if in.Mem == nil || in.Mem.Space != Private || !in.Args[1].Is(True) {
		return 0, false
	}
	first, ok := o.promoted[in.Mem]
	place := int(in.Args[0].Imm + in.Imm)
	// Code that a failed check makes unreachable may name a place outside the memory.
	return first + min(place, in.Mem.Words-1), ok
}

func (o *optimizer) replay(block []*Inst) {
	for _, old := range block {
		if o.top().broken || o.loop != nil && o.loop.abandoned {
			return
		}
		o.work++
		var args [4]*Inst
		if old.Op != Note {
			for i, arg := range old.Operands() {
				args[i] = o.lookup(arg)
			}
		}
		o.values[old.ID] = o.replayInst(old, args)
	}
}

func (o *optimizer) replayInst(old *Inst, args [4]*Inst) *Inst {
	if variable, ok := o.variableOf(old); ok {
		switch {
		case old.Op == Set:
			o.assign(variable, args[0])
		case old.Op == Store:
			o.assign(variable, args[2])
		case o.current[variable] == nil: // padding, or a place that only dead code reads
			return o.lookup(&Inst{Op: Const, Bool: old.Bool})
		}
		return o.current[variable]
	}
	switch old.Op {
	case Input, Param:
		if limit, ok := o.tuning.InputMax[InputKind(old.Imm)]; old.Op == Input && ok && limit == 0 {
			return o.word(0)
		}
		return o.share(expression{op: old.Op, imm: old.Imm})
	case Load, Store, Atomic:
		return o.access(old, args)
	case If:
		o.branch(old, o.decided(args[0]))
	case Loop:
		if !o.unroll(old) {
			o.roll(old)
		}
	case Break:
		o.leaveLoop()
	case Barrier, Shuffle:
		return o.emit(&Inst{Op: old.Op, Imm: old.Imm, Args: args, Pos: old.Pos})
	case Note:
	default:
		return o.op(old.Op, args[0], args[1], args[2])
	}
	return nil
}

func (o *optimizer) access(old *Inst, args [4]*Inst) *Inst {
	offset, mem := old.Imm, old.Mem
	if args[1] = o.decided(args[1]); args[1].Is(0) {
		return o.word(0)
	}
	if index := args[0]; index.Op == Const {
		args[0], offset = o.word(0), offset+index.Imm
		if int(offset) >= mem.Words { // the check fails whenever this is reached
			return o.word(0)
		}
	} else if index.Op == Add && index.Args[1].Op == Const && int(index.Args[1].Imm)+int(offset) < mem.Words && o.cannotWrap(index) {
		args[0], offset = index.Args[0], offset+index.Args[1].Imm
	}
	switch {
	case mem.Space == Table && args[0].Op == Const:
		return o.op(Select, args[1], o.word(mem.Data[offset]), o.word(0))
	case !o.written[mem] && mem.Space == Workgroup:
		return o.word(0)
	case !o.written[mem]:
		return o.share(expression{op: Load, imm: offset, a: args[0], b: args[1], mem: mem})
	}
	return o.emit(&Inst{Op: old.Op, Kind: old.Kind, Uniform: old.Uniform, Imm: offset, Args: args, Mem: mem, Pos: old.Pos})
}
