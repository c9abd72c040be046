package templates

import (
	"runtime"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// xPoolWorker is a worker, with the job that it has and the outcome of that.
type xPoolWorker struct {
	xPoolJob
	result       xPoolResult
	err          error
	earlier      error // the task's failure, while the after hook runs
	panicked     bool
	skipped      bool          // the job's context had ended before its turn
	busy         bool          // it has a job that is not counted yet
	began, ended time.Duration // on the stopwatch
	state        xPoolState
	started      bool // workers.start has succeeded
	replaced     bool // runtime.Goexit has ended a goroutine of this worker
	dismissed    bool
	sleeper      poolimpl.Sleeper
	//poolgen:if optForkJoin
	scope *XScope
	wake  chan bool // whether to stay
	woken bool      // it is to look for a fork before it idles
}

//poolgen:if !optForkJoin
func (p *XPool) hireLocked() {
	if optForkJoin {
		p.hireLocked_forkjoin()
		return
	}
	p.ctl.addWorkers(1)
	p.stats.LargestWorkers = p.idle.Hire()
	if optStart {
		p.idle.SpawnAll() // so that slow starts overlap
	}
}

func (p *XPool) spawnLocked() {
	p.holds++
	go p.work(&xPoolWorker{})
}

// dismissLocked sends away the idle workers beyond the first keep.
//
//poolgen:if !optForkJoin
func (p *XPool) dismissLocked(keep int) {
	if optForkJoin {
		p.dismissLocked_forkjoin(keep)
		return
	}
	for p.ctl.workers() > keep && p.ctl.workers() > p.active {
		p.ctl.addWorkers(-1)
		p.idle.Dismiss()
	}
}

// expire dismisses the workers that have idled for the whole keep-alive.
func (p *XPool) expire() {
	p.mu.Lock()
	defer p.unlock()
	p.ctl.addWorkers(-p.idle.Expire(p.active))
}

func (p *XPool) work(w *xPoolWorker) {
	if !optForkJoin {
		p.report.Label()
	}
	if optLockThread {
		// The thread is never unlocked, so it ends with whatever the tasks did to it.
		runtime.LockOSThread()
	}
	defer p.exit(w)
	if optStop {
		defer p.retire(w)
	}
	if optStart && !w.replaced {
		p.prepare(w)
	}
	for p.next(w) {
		if w.skipped = w.future != nil && w.future.core.DropIfAbandoned(); !w.skipped {
			p.run(w)
		} else if optDrop && optCrash {
			p.onDrop(w.task, w.future.core.Err())
		} else if optDrop {
			p.skip(w)
		}
	}
	w.dismissed = true
}

// skip gives the drop hook a job whose context had ended before its turn.
func (p *XPool) skip(w *xPoolWorker) {
	defer p.report.Recover("hooks.drop")
	p.onDrop(w.task, w.future.core.Err())
}

// exit ends a worker's goroutine. Unless the worker was dismissed, the cause is
// runtime.Goexit, and a new goroutine takes over where this one stopped.
// [optStart] It runs workers.start afresh, since the old goroutine's state or thread is gone.
func (p *XPool) exit(w *xPoolWorker) {
	if optCrash {
		// Left alone, a panic would pass for Goexit and settle its future.
		if value := recover(); value != nil {
			panic(value)
		}
	}
	if w.dismissed {
		p.release()
	} else {
		if optStart {
			w.started, w.replaced = false, true
		}
		go p.work(w)
	}
}

// next counts the job that w has finished and waits for another, all under one
// hold of the lock. It returns false once w is dismissed.
func (p *XPool) next(w *xPoolWorker) bool {
	p.mu.Lock()
	if w.busy {
		if w.skipped {
			p.stats.Dropped++
		} else if p.completed++; w.err != nil {
			p.stats.Failed++
		}
		if optTimings && optScheduled && !w.skipped {
			p.stopwatch.Record(w.due, w.began, w.ended)
		}
		if optTimings && !optScheduled && !w.skipped {
			p.stopwatch.Record(w.admitted, w.began, w.ended)
		}
		if optScheduled {
			p.clock.Tick()
		}
		if optScheduled && w.future != nil && w.future.series != nil {
			p.rearmLocked(w)
		} else if w.future != nil {
			w.future.core.Settle()
		}
		if optResult {
			var none xPoolResult
			w.result = none
		}
		if optKeyed {
			p.queue.release(w.key)
		}

		// The next queued task takes the place of the finished one.
		if optQueue && (optKeyed || p.queued > 0) && (optForkJoin && p.ctl.occupied() <= p.size || !optForkJoin && p.ctl.workers() <= p.limits.Max) && p.dequeueLocked(&w.xPoolJob) {
			if (optStart || optForkJoin) && p.ready.len() > 0 {
				// [optStart] A task that came earlier may be waiting for a worker that is slow to start.
				// [optForkJoin] A root that came earlier may be waiting for a worker that has just stolen a fork.
				p.ready.push(&w.xPoolJob)
				p.ready.pop(&w.xPoolJob)
			}
			if optKeyed || optScheduled || p.blocked.Len() > 0 {
				p.balanceLocked()
			}
			p.unlock()
			return true
		}
		p.active--
		p.balanceLocked()
	} else if !optForkJoin && !optStart {
		p.idle.Arrive()
	}
	for !p.ready.pop(&w.xPoolJob) {
		w.xPoolJob, w.err, w.busy = xPoolJob{}, nil, false
		if optForkJoin && !p.seekLocked(w) || !optForkJoin && !p.idle.Park(&p.mu, &w.sleeper) {
			return false
		}
	}
	w.busy = true
	p.unlock()
	return true
}

// prepare is a new worker's first try of workers.start. If it fails, run tries again.
func (p *XPool) prepare(w *xPoolWorker) {
	if !optCrash {
		defer p.report.Recover("workers.start")
	}
	if optStartFails {
		if err := p.start(w); err != nil {
			p.report.Failed("workers.start", err)
		}
	} else {
		p.start_void(w)
	}
}

// retire runs workers.stop.
func (p *XPool) retire(w *xPoolWorker) {
	if optCrash && (!optCallerRuns || w.busy) {
		// A crash does not wait for it.
		// [optCallerRuns] A panic in a caller may yet be recovered.
		if value := recover(); value != nil {
			panic(value)
		}
	}
	if optStart && !w.started {
		return
	}
	if !optCrash {
		defer p.report.Recover("workers.stop")
	}
	if optStopFails {
		if err := p.stop(w); err != nil {
			p.report.Failed("workers.stop", err)
		}
	} else {
		p.stop_void(w)
	}
}
