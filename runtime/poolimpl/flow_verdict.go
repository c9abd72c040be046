package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// fate is what becomes of one task of a run.
type fate[R any] struct {
	result   R
	err      error
	delay    time.Duration // before its next run; negative until that is known
	stage    stage
	final    bool // it is not to be retried
	panicked bool
	// hookFailed says that the after hook of a batch did, which is reported. If a Drain had
	// cut the task short before that, it is returned too.
	hookFailed, cutShort bool
}

// A stage is entered before the hook that leads to it is called. So if runtime.Goexit ends the
// goroutine there, the next goes on from that point, and no hook runs twice.
type stage uint8

const (
	running stage = iota
	ran           // it has its outcome
	noticed       // the after hook has seen that
	toRetry
	retrying // the retry hook has been told
	toEnd
	ended // its futures are finished, and a failure is reported
)

func (fate *fate[R]) set(result R, err error, panicked bool) {
	fate.result, fate.err, fate.stage, fate.final, fate.panicked = result, err, ran, panicked, panicked
}

// ConcludeAndLock takes the lock, having seen each task of r, unless that is nil, to its end or
// back into the queue. The caller then takes another run, or lowers Active and balances the pool.
func (f *Flow[T, K, R]) ConcludeAndLock(r *Run[T, K, R]) {
	b := f.base
	switch {
	case r == nil:
		b.Lock()
		return
	case r.skipped:
		b.Lock()
		f.weed(r)
		f.queue.Refund(&r.queued)
	default:
		f.judge(r)
		f.tell(r)
		for b.Lock(); f.overrule(r); b.Lock() {
			b.Unlock()
			f.tell(r)
		}
		f.account(r)
	}
	f.recycle(r)
}

// judge decides which tasks of r have had their last run.
func (f *Flow[T, K, R]) judge(r *Run[T, K, R]) {
	needsLock := false
	for i, t := range r.queued.Tasks {
		fate := &r.fates[i]
		if fate.stage == ran {
			if fate.stage = noticed; f.After != nil {
				f.runAfter(r, t.Value.task, fate)
			}
		}
		if fate.stage != noticed {
			continue
		}
		if fate.final = fate.final || fate.err == nil || !r.returned; !fate.final {
			fate.final, fate.delay = advice(fate.err)
		}
		// The tickets of a task that has not merged stay as they are, whoever gives up.
		if fate.final && !t.Value.merged {
			fate.stage = toEnd
		} else {
			needsLock = true
		}
	}
	if needsLock {
		f.base.Lock()
		defer f.base.Unlock()
		f.judgeLocked(r)
	}
}

// tell runs the hooks that follow a verdict, and finishes the futures.
func (f *Flow[T, K, R]) tell(r *Run[T, K, R]) {
	for i, t := range r.queued.Tasks {
		switch fate := &r.fates[i]; fate.stage {
		case toRetry:
			fate.stage = retrying
			f.announceRetry(r, &t.Value, fate)
		case toEnd:
			fate.stage = ended
			f.end(r, t, fate)
		}
	}
}

// end follows the last run of a task, or of its period.
func (f *Flow[T, K, R]) end(r *Run[T, K, R], t *flow.Task[item[T, K, R], K], fate *fate[R]) {
	it := &t.Value
	if t.Periodic {
		defer f.base.Consult(it.tickets.series, func(err error) { f.report(r, it.task, err) })
	}
	unseen := it.pinned
	for ticket := it.tickets; ticket != nil; ticket = ticket.next {
		if unseen = unseen || ticket.future.Scheduled; !t.Periodic {
			ticket.future.Result = fate.result
			ticket.finish(ticket.explain(fate.err, it.merged), true)
		}
	}
	if fate.hookFailed && fate.cutShort {
		f.base.Reclaim(it.task, fate.err) // only now, so that a batch keeps its order
	}
	if fate.err != nil && (fate.panicked || (!r.interrupted || fate.hookFailed || !f.base.Reclaim(it.task, fate.err)) && unseen) {
		f.report(r, it.task, fate.err)
	}
}

func (f *Flow[T, K, R]) report(r *Run[T, K, R], task T, err error) {
	if f.OnError == nil {
		f.base.Log(task, err)
	} else {
		f.base.Guard("hooks.error", func() { f.OnError(Afterwards(r.Context()), task, err) })
	}
}

// account queues the tasks of r that run again, and counts and settles the others.
func (f *Flow[T, K, R]) account(r *Run[T, K, R]) {
	b := f.base
	if r.called {
		f.batches++
	}
	for i, t := range r.queued.Tasks {
		fate, it := &r.fates[i], &t.Value
		if it.ctx = nil; fate.stage == retrying {
			f.requeue(t, fate.err, flow.Later(r.ended, fate.delay))
			continue
		}
		if b.Completed += uint64(t.Size()); fate.err != nil {
			b.Failed++
		}
		if f.Stopwatch != nil {
			f.Stopwatch.Record(t.Due, r.began, r.ended)
		}
		if t.Periodic && f.rearm(t, fate) {
			continue
		}
		for ticket := it.tickets; ticket != nil; {
			next := ticket.next
			ticket.task, ticket.prev, ticket.next = nil, nil, nil
			ticket.future.Settle()
			ticket = next
		}
		if it.bundle != nil {
			f.spareBundles.put(it.bundle)
		}
		f.queue.Done(t)
		f.queue.Recycle(t)
	}
}
