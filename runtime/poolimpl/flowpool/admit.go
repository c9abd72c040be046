package flowpool

import (
	"context"
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Execute admits a task that nobody waits for, or applies policy if the pool is full. It is prepare and submit
// written out, since the calls would add a third to the cost of a task that merges.
func (f *Dispatcher[T, K, R]) Execute(ctx context.Context, task T, policy poolimpl.Policy) error {
	var n incomingTask[T, K, R]
	n.task = task
	n.values = ctx
	if f.keyOf != nil {
		n.key = f.keyOf(task)
	}
	if f.needsDetails {
		f.addDetails(&n)
	}
	if f.spec.BatchSize > 0 {
		n.ancestors = poolimpl.AncestorsOf(ctx)
		if f.usesBundles {
			n.arrived = time.Since(f.clock.Epoch()) // read before locking, so that it delays no other caller
		}
	}
	err := ctx.Err()
	b := f.base
	if !b.TryLock() {
		b.LockContended()
	}
	if err == nil && b.State() == pools.Running && f.admitQuietly(&n) {
		b.Unlock()
		return nil
	}
	return f.admitAndUnlock(ctx, &n, policy, err)
}

// chunkSize is how many tasks ExecuteAll admits under one hold of the lock.
const chunkSize = 64

// ExecuteAll is a loop of Execute. It returns how many tasks came before the first error.
//
// Unlike the loop of other pools, it has to compute each chunk's keys and weights before it takes the lock.
func (f *Dispatcher[T, K, R]) ExecuteAll(ctx context.Context, tasks []T, policy poolimpl.Policy) (done int, err error) {
	var buffer [chunkSize]incomingTask[T, K, R]
	for done < len(tasks) {
		chunk := buffer[:min(chunkSize, len(tasks)-done)]
		for i := range chunk {
			f.prepare(ctx, &chunk[i], tasks[done+i])
		}
		for len(chunk) > 0 {
			admitted := f.admitSome(ctx, chunk)
			if admitted < len(chunk) {
				if err := f.submit(ctx, &chunk[admitted], policy); err != nil {
					return done + admitted, err
				}
				admitted++
			}
			done += admitted
			chunk = chunk[admitted:]
		}
	}
	return done, nil
}

// admitSome admits tasks until one calls for a wait, an error or a hook, and returns how many.
func (f *Dispatcher[T, K, R]) admitSome(ctx context.Context, chunk []incomingTask[T, K, R]) int {
	b := f.base
	mayCallHook := f.spec.Coalesce != 0 && b.HasDropHook()
	if ctx.Err() != nil || mayCallHook {
		return 0
	}
	b.Lock()
	defer b.WakeAndUnlock()
	if b.State() != pools.Running {
		return 0
	}
	f.advanceIfNeeded()
	for i := range chunk {
		chunk[i].arrived = f.clock.Now()
		if f.admitQuietly(&chunk[i]) {
			continue
		}
		if f.admissionError(&chunk[i]) != nil {
			return i
		}
		t := f.newTask(&chunk[i])
		admitted := f.offer(&chunk[i], t)
		if admitted == nil {
			f.recycleTask(t)
			return i
		}
		f.finishAdmission(t, admitted)
	}
	return len(chunk)
}

// submit admits n, or applies policy if the pool is full.
func (f *Dispatcher[T, K, R]) submit(ctx context.Context, n *incomingTask[T, K, R], policy poolimpl.Policy) error {
	err := ctx.Err()
	b := f.base
	b.Lock()
	if err == nil && b.State() == pools.Running && f.admitQuietly(n) {
		b.Unlock()
		return nil
	}
	return f.admitAndUnlock(ctx, n, policy, err)
}

// admitQuietly admits n if that needs no clock, no worker and no hook, and reports whether it did.
// These are the cheap ways in, which most tasks take while the workers are busy.
func (f *Dispatcher[T, K, R]) admitQuietly(n *incomingTask[T, K, R]) bool {
	if f.mayRefuseTasks && f.admissionError(n) != nil {
		return false
	}
	k := f.queue.Find(n.key)
	if n.submission == nil {
		if t := k.MergeTarget(); t != nil && f.mergesInPlace && t.Value.fromExecute {
			f.mergeInPlace(t, n)
			return true
		}
		if t := k.BundleTarget(); t != nil && f.addToBundle(t, n) {
			return true
		}
	}
	return f.queue.MayAppend() && f.appendTo(k, n)
}

// appendTo queues n behind the other tasks of its key k, which may be nil, and reports whether it could.
func (f *Dispatcher[T, K, R]) appendTo(k *flowqueue.KeyQueue[item[T, K, R], K], n *incomingTask[T, K, R]) bool {
	if f.config.Stopwatch != nil || f.spec.MaxWait > 0 {
		return false // These need the time of each admission.
	}
	t := f.newTask(n)
	if !f.queue.Append(k, t) {
		f.recycleTask(t)
		return false
	}
	if n.submission != nil {
		f.attachSubmitter(t, t)
	}
	f.base.Queued++
	return true
}

// admitAndUnlock is the rest of submit, for any task. err is that of ctx.
func (f *Dispatcher[T, K, R]) admitAndUnlock(ctx context.Context, n *incomingTask[T, K, R], policy poolimpl.Policy, err error) error {
	b := f.base
	if err == nil && b.State() != pools.Running {
		err = f.admitAfterShutdown(ctx, n, policy)
	}
	if err == nil && f.mayRefuseTasks {
		err = f.admissionError(n)
	}
	if err != nil {
		return f.rejectAndUnlock(err)
	}
	t := f.newTask(n)
	f.advanceIfNeeded()
	if n.submission != nil {
		t.Due = f.poolTime(n.submission.due)
	}
	admitted := f.offer(n, t)
	if admitted == nil && f.queue.HasWorker() {
		b.Balance() // since a task may have come due that the timer has yet to start
		admitted = f.offer(n, t)
	}
	if admitted == nil && policy == poolimpl.Exceed {
		if err := n.weight.check(math.MaxInt64 - f.queue.Weight()); err != nil { // The total would overflow.
			f.recycleTask(t)
			return f.rejectAndUnlock(err)
		}
		admitted = f.queue.Exceed(t)
	}
	if admitted != nil {
		lost := f.finishAdmission(t, admitted)
		b.WakeAndUnlock()
		lost.drop(b)
		return nil
	}
	if policy == poolimpl.Block {
		return f.blockAndUnlock(ctx, n, t)
	}
	f.recycleTask(t)
	if policy == poolimpl.Abort {
		return f.rejectAndUnlock(pools.ErrRejected)
	}
	return f.divertAndUnlock(ctx, n.task, n.submission)
}

// admitAfterShutdown returns pools.ErrShutdown, unless Close still accepts n. It may release the lock meanwhile.
func (f *Dispatcher[T, K, R]) admitAfterShutdown(ctx context.Context, n *incomingTask[T, K, R], policy poolimpl.Policy) error {
	if s := n.submission; s != nil && schedule.IsDelayed(s.due, s.series) {
		return pools.ErrShutdown
	}
	return f.base.AdmitAfterShutdown(ctx, policy)
}

func (f *Dispatcher[T, K, R]) rejectAndUnlock(err error) error {
	f.base.Rejected++
	f.base.WakeAndUnlock()
	return err
}

// divertAndUnlock carries out the policy custom or discard.
func (f *Dispatcher[T, K, R]) divertAndUnlock(ctx context.Context, task T, submission *Submission[T, K, R]) error {
	b := f.base
	b.Rejected++
	b.AddHold()
	b.WakeAndUnlock()
	if f.config.OnReject == nil {
		b.Drop(poolimpl.Job[T]{Task: task, Future: submission.asFuture()}, pools.ErrDiscarded)
		return nil
	}
	return b.Reject(submission.asFuture(), func() error { return f.config.OnReject(ctx, task) })
}

// finishAdmission starts whatever the admission of t allows. admitted is t, or the task
// that t merges into.
func (f *Dispatcher[T, K, R]) finishAdmission(t, admitted *flowqueue.Task[item[T, K, R], K]) mergedOut[T] {
	b := f.base
	lost := f.attachSubmitter(t, admitted)
	b.Queued = f.queue.Len()
	needsTimer := f.needsExpiryTimer()
	if f.queue.HasWorker() || f.blocked.Len() > 0 || needsTimer {
		workers, active := b.Workers(), b.Active
		if needsTimer || !f.queue.Settled() {
			f.timeIsFresh = true
			b.Balance()
		}
		// As in any pool, a task gets a new worker rather than an idle one while below core.
		if b.Workers() == workers && workers < b.Core && (b.Active > active || f.spec.Scheduled) {
			b.AddWorker()
		}
	}
	return lost
}
