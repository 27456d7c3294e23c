package ir

import "slices"

// loopState belongs to the innermost loop being replayed.
type loopState struct {
	// While unrolling:
	unrolling bool
	level     int // of the scope that receives the turns
	workLimit int
	abandoned bool
	// Otherwise:
	assigned []int
	exits    []loopExit
}

// loopExit is a Break, with what the loop's assigned Vars hold there.
type loopExit struct {
	scope  *scope
	values []*Inst
}

// arm is one replayed side of an If.
type arm struct {
	*scope
	assigned []assignment
}

func (o *optimizer) replayArm(block []*Inst, condition *Inst, holds bool) arm {
	mark := len(o.trail)
	o.open(false)
	s := o.top()
	o.assume(condition, holds)
	o.replay(block)
	o.close()
	return arm{s, o.undo(mark)}
}

func (o *optimizer) speculable(a arm) bool {
	return !a.broken && !slices.ContainsFunc(a.block, func(in *Inst) bool {
		return !in.Op.Pure() && (in.Op != Load || o.written[in.Mem])
	})
}

func (o *optimizer) newVar(like, merge *Inst) *Var {
	o.vars++
	return &Var{ID: o.vars - 1, Bool: like.Bool, Merge: merge}
}

func (o *optimizer) setter(v *Var, value *Inst) *Inst {
	return o.number(&Inst{Op: Set, Var: v, Args: [4]*Inst{value}})
}

func (o *optimizer) get(v *Var) *Inst { return o.emit(&Inst{Op: Get, Var: v, Bool: v.Bool}) }

func (o *optimizer) branch(old, condition *Inst) {
	thenBlock, elseBlock := old.Body, old.Else
	if condition.Op == Not {
		condition, thenBlock, elseBlock = condition.Args[0], elseBlock, thenBlock
	}
	if condition.Op == Const {
		if condition.Imm == 0 {
			thenBlock = elseBlock
		}
		o.replay(thenBlock)
		return
	}
	then, otherwise := o.replayArm(thenBlock, condition, true), o.replayArm(elseBlock, condition, false)
	in := &Inst{Op: If, Args: [4]*Inst{condition}, Pos: old.Pos}
	switch {
	case then.broken || otherwise.broken:
		o.branchWithBreak(in, then, otherwise)
	case len(then.block)+len(otherwise.block) <= maxSpeculated && o.speculable(then) && o.speculable(otherwise):
		o.splice(then.block)
		o.splice(otherwise.block)
		o.merge(then, otherwise, func(a, b *Inst) *Inst { return o.op(Select, condition, a, b) })
	default:
		o.emit(in)
		o.merge(then, otherwise, func(a, b *Inst) *Inst {
			v := o.newVar(a, in)
			then.block, otherwise.block = append(then.block, o.setter(v, a)), append(otherwise.block, o.setter(v, b))
			return o.get(v)
		})
		in.Body, in.Else = then.block, otherwise.block
	}
}

// branchWithBreak keeps only the arms that break inside the If; the other simply follows it.
func (o *optimizer) branchWithBreak(in *Inst, then, otherwise arm) {
	o.emit(in)
	if then.broken {
		in.Body = then.block
	}
	if otherwise.broken {
		in.Else = otherwise.block
	}
	if then.broken && otherwise.broken {
		o.top().broken = true
		return
	}
	survivor := then
	if then.broken {
		survivor = otherwise
	}
	o.splice(survivor.block)
	o.assume(in.Args[0], !then.broken)
	for _, a := range survivor.assigned {
		o.assign(a.variable, a.value)
	}
}

// merge gives each Var that the arms disagree on a joined value.
func (o *optimizer) merge(then, otherwise arm, join func(a, b *Inst) *Inst) {
	elseValues := make(map[int]*Inst, len(otherwise.assigned))
	for _, a := range otherwise.assigned {
		elseValues[a.variable] = a.value
	}
	settle := func(variable int, a, b *Inst) {
		switch {
		case a == nil || b == nil: // declared inside the arm
		case a == b:
			o.assign(variable, a)
		default:
			o.assign(variable, join(a, b))
		}
	}
	for _, a := range then.assigned {
		other, both := elseValues[a.variable]
		if !both {
			other = o.current[a.variable]
		}
		delete(elseValues, a.variable)
		settle(a.variable, a.value, other)
	}
	for _, a := range otherwise.assigned {
		if _, alone := elseValues[a.variable]; alone {
			settle(a.variable, o.current[a.variable], a.value)
		}
	}
}

// unroll replays a loop turn by turn, and takes it all back unless a certain Break comes soon.
func (o *optimizer) unroll(old *Inst) bool {
	if old.Rolled || o.rolled[old] {
		return false
	}
	turns, work := maxUnrolledTurns, maxUnrolledWork
	if o.tuning.Evaluate {
		turns, work = 1<<10, 1<<20
	}
	outer, mark := o.loop, len(o.trail)
	o.open(false)
	s := o.top()
	o.loop = &loopState{unrolling: true, level: len(o.scopes) - 1, workLimit: o.work + work}
	for turn := 0; turn <= turns && !s.broken && !o.loop.abandoned && o.work < o.loop.workLimit; turn++ {
		// Copies of an inner loop only crowd the instruction cache, unless they let an array live in registers.
		if o.replay(old.Body); turn == 1 && !s.broken && !o.tuning.Evaluate && (&Func{Body: s.block}).Has(Loop) && !touchesPrivate(old) {
			o.loop.abandoned = true
		}
	}
	done := s.broken && !o.loop.abandoned
	o.loop = outer
	if block := o.close(); done {
		o.splice(block)
	} else {
		o.undo(mark)
		o.rolled[old] = true
	}
	return done
}

func touchesPrivate(loop *Inst) bool {
	return (&Func{Body: loop.Body}).Find(func(in *Inst) bool { return in.Mem != nil && in.Mem.Space == Private }) != nil
}

func (o *optimizer) leaveLoop() {
	o.top().broken = true
	if o.loop.unrolling {
		o.loop.abandoned = len(o.scopes)-1 != o.loop.level
		return
	}
	exit := loopExit{scope: o.top(), values: make([]*Inst, len(o.loop.assigned))}
	for i, variable := range o.loop.assigned {
		exit.values[i] = o.current[variable]
	}
	o.loop.exits = append(o.loop.exits, exit)
	o.emit(&Inst{Op: Break})
}

func (o *optimizer) assignedIn(block []*Inst) (variables []int) {
	o.stamp++
	Walk(block, func(in *Inst) {
		if variable, ok := o.variableOf(in); ok && (in.Op == Set || in.Op == Store) && o.stamps[variable] != o.stamp {
			o.stamps[variable] = o.stamp
			variables = append(variables, variable)
		}
	})
	return variables
}

// roll replays a loop as a loop.
func (o *optimizer) roll(old *Inst) {
	in := &Inst{Op: Loop, Rolled: old.Rolled, Pos: old.Pos}
	outer, mark := o.loop, len(o.trail)
	state := &loopState{assigned: o.assignedIn(old.Body)}
	o.loop = state
	carried := make([]*Var, len(state.assigned))
	var entries []*Inst
	o.open(true)
	for i, variable := range state.assigned {
		if first := o.current[variable]; first != nil {
			carried[i] = o.newVar(first, in)
			carried[i].Carried = true
			entries = append(entries, o.setter(carried[i], first))
			o.assign(variable, o.get(carried[i]))
		}
	}
	o.replay(old.Body)
	for i, v := range carried {
		if v != nil && !o.top().broken {
			o.top().block = append(o.top().block, o.setter(v, o.current[state.assigned[i]]))
		}
	}
	in.Body = o.close()
	o.undo(mark)
	o.loop = outer
	o.splice(entries)
	o.emit(in)
	o.mergeExits(in, state)
}

// mergeExits carries the assigned Vars out of a loop, setting them just before each Break.
func (o *optimizer) mergeExits(loop *Inst, state *loopState) {
	setters := map[*Inst][]*Inst{}
	for i, variable := range state.assigned {
		if len(state.exits) == 0 || slices.ContainsFunc(state.exits, func(e loopExit) bool { return e.values[i] == nil }) {
			continue
		}
		v := o.newVar(state.exits[0].values[i], loop)
		for _, exit := range state.exits {
			leave := exit.scope.block[len(exit.scope.block)-1]
			setters[leave] = append(setters[leave], o.setter(v, exit.values[i]))
		}
		o.assign(variable, o.get(v))
	}
	var patch func(block []*Inst) []*Inst
	patch = func(block []*Inst) []*Inst {
		for _, in := range block {
			if in.Op == If {
				in.Body, in.Else = patch(in.Body), patch(in.Else)
			}
		}
		if last := len(block) - 1; last >= 0 && block[last].Op == Break {
			return slices.Insert(block, last, setters[block[last]]...)
		}
		return block
	}
	loop.Body = patch(loop.Body)
}
