package vector

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// pool spreads tasks over threads. Passes last microseconds, so an idle worker spins for a while before it sleeps.
type pool struct {
	threads      int
	spareEighths *atomic.Int32
	current      atomic.Pointer[job]
	// wake has a channel for each worker that has been needed, from worker 1 on.
	wake []chan struct{}
}

// doer does one task, and reports how much work that was.
type doer interface {
	do(worker, task int) (work int)
}

// job gives each worker a share of the tasks, the same in every pass so that their data stays in its cache.
// A worker that finishes its share helps with the others.
type job struct {
	doer
	shares           []share
	unfinished, work atomic.Int64
	done             chan struct{}
}

type share struct {
	next atomic.Int64
	end  int64
	_    cpu.CacheLinePad
}

func (p *pool) available() int { return p.threads - (p.threads*int(p.spareEighths.Load())+3)/8 }

// spin waits briefly for a condition, and reports whether it came.
func spin(ready func() bool) bool {
	const patience, looksPerYield = 200 * time.Microsecond, 2000
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range looksPerYield {
			if ready() {
				return true
			}
		}
	}
	return false
}

// run does the tasks, the caller being worker 0, and adds up the work that they report.
func (p *pool) run(tasks int, d doer) (work int) {
	helpers := min(p.available(), tasks) - 1
	if helpers == 0 {
		for task := range tasks {
			work += d.do(0, task)
		}
		return work
	}
	j := &job{doer: d, shares: make([]share, helpers+1), done: make(chan struct{})}
	for i := range j.shares {
		j.shares[i].next.Store(int64(tasks * i / len(j.shares)))
		j.shares[i].end = int64(tasks * (i + 1) / len(j.shares))
	}
	j.unfinished.Store(int64(tasks))
	p.current.Store(j)
	p.rouse(helpers)
	if j.help(0); !spin(func() bool { return j.unfinished.Load() == 0 }) {
		<-j.done
	}
	return int(j.work.Load())
}

func (p *pool) rouse(helpers int) {
	for len(p.wake) < helpers {
		p.wake = append(p.wake, make(chan struct{}, 1))
		go p.serve(len(p.wake), p.wake[len(p.wake)-1])
	}
	for _, wake := range p.wake[:helpers] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

func (p *pool) serve(worker int, wake chan struct{}) {
	var last *job
	wanted := func() bool {
		j := p.current.Load()
		if j == last || worker >= len(j.shares) {
			return false
		}
		last = j
		return true
	}
	for range wake {
		for spin(wanted) {
			last.help(worker)
		}
	}
}

func (j *job) help(worker int) {
	finished, work := 0, 0
	for i := range j.shares {
		s := &j.shares[(worker+i)%len(j.shares)]
		for s.next.Load() < s.end {
			if task := s.next.Add(1) - 1; task < s.end {
				finished, work = finished+1, work+j.do(worker, int(task))
			}
		}
	}
	if finished > 0 {
		if j.work.Add(int64(work)); j.unfinished.Add(-int64(finished)) == 0 {
			close(j.done)
		}
	}
}

func (p *pool) close() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.wake = nil
}
