package vector

import (
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"
)

// pool spreads tasks over threads. Passes last microseconds, so an idle worker spins for a while before it sleeps.
type pool struct {
	threads int
	current atomic.Pointer[job]
	// wake is nil until the workers are first needed.
	wake chan struct{}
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

func newPool(threads int) *pool { return &pool{threads: threads} }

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
	helpers := min(p.threads, tasks) - 1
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
	if p.wake == nil {
		p.wake = make(chan struct{}, p.threads)
		for worker := 1; worker < p.threads; worker++ {
			go p.serve(worker, p.wake)
		}
	}
	for range helpers - len(p.wake) {
		p.wake <- struct{}{}
	}
}

func (p *pool) serve(worker int, wake chan struct{}) {
	var last *job
	for range wake {
		for spin(func() bool { return p.current.Load() != last }) {
			last = p.current.Load()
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
	if p.wake != nil {
		close(p.wake)
		p.wake = nil
	}
}
