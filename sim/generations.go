package sim

import "sync"

// Tally counts results: batches of steps, and frames.
type Tally struct {
	// Generation advances with each reset, restore, edit, change of backend or resolution, and with the close.
	Generation int `json:"generation"`
	Accepted   int `json:"accepted"`
	Stale      int `json:"stale"`
	Failed     int `json:"failed"`
}

// ticket is given to work when it starts, and decides whether its result still counts.
type ticket struct{ generation, number int }

type ledger struct {
	lock   sync.Mutex
	counts Tally
	issued int
}

func (l *ledger) tally() Tally {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.counts
}

func (l *ledger) newGeneration() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.counts.Generation++
}

func (l *ledger) issue() ticket {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.issued++
	return ticket{l.counts.Generation, l.issued}
}

// settle counts a result, and reports whether it is to be used. It is stale if it is of an older generation,
// or was begun before the result that it would replace.
func (l *ledger) settle(t, replaces ticket, err error) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	switch {
	case t.generation != l.counts.Generation || t.number < replaces.number:
		l.counts.Stale++
	case err != nil:
		l.counts.Failed++
	default:
		l.counts.Accepted++
		return true
	}
	return false
}
