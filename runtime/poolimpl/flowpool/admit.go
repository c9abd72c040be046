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

// incomingTask is a task that has yet to be admitted, with its key and weight.
type incomingTask[T, K, R any] struct {
	task        T
	key         K
	weight      Weight
	values      context.Context
	ancestors   *poolimpl.Ancestors  // those of values, in a pool with batches
	group       mergeGroup[T, K, R]  // nil unless the pool merges by a value of its own
	keyErr      error                // why its priority is refused, if it is
	submission  *Submission[T, K, R] // nil if nobody waits for the outcome
	needsNewRun bool                 // it must not join a run that is under way
}

// prepare fills in n. It calls the user's functions, so the lock must be free.
func (f *Dispatcher[T, K, R]) prepare(values context.Context, n *incomingTask[T, K, R], task T) {
	n.task = task
	n.values = values
	if f.spec.BatchSize > 0 {
		n.ancestors = poolimpl.AncestorsOf(values)
	}
	if f.keyOf != nil {
		n.key = f.keyOf(task)
	}
	if f.newGroup != nil {
		n.group = f.newGroup(task, n.key)
	}
	if f.checkKey != nil {
		n.keyErr = f.checkKey(n.key)
	}
	if f.config.Weigh != nil {
		n.weight = f.config.Weigh(task)
	}
}

// Execute admits a task that nobody waits for, or applies policy if the pool is full.
func (f *Dispatcher[T, K, R]) Execute(ctx context.Context, task T, policy poolimpl.Policy) error {
	var n incomingTask[T, K, R]
	f.prepare(ctx, &n, task)
	return f.submit(ctx, &n, policy)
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
		if f.admissionError(&chunk[i]) != nil {
			return i
		}
		if f.usesBundles && f.addToBundle(&chunk[i], f.clock.Now()) {
			continue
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
	b := f.base
	err := ctx.Err()
	var now time.Duration
	mayShareEntry := f.usesBundles && n.submission == nil
	if mayShareEntry {
		now = time.Since(f.clock.Epoch()) // read before locking, so that it delays no other caller
	}
	if !b.TryLock() { // This is Lock written out, since the compiler does not inline that.
		b.LockContended()
	}
	if err == nil && b.State() != pools.Running {
		err = f.admitAfterShutdown(ctx, n, policy)
	}
	if err == nil {
		err = f.admissionError(n)
	}
	if err != nil {
		return f.rejectAndUnlock(err)
	}
	if mayShareEntry && f.addToBundle(n, now) {
		b.Unlock()
		return nil
	}
	if f.spec.Coalesce != 0 && f.mergeInPlace(n) {
		b.Unlock()
		return nil
	}
	t := f.newTask(n)
	if f.config.Stopwatch == nil && f.spec.MaxWait == 0 && f.queue.Append(t) {
		f.attachSubmitter(t, t)
		b.Queued++
		b.Unlock()
		return nil
	}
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

// admissionError returns the error for a task that no policy can admit.
func (f *Dispatcher[T, K, R]) admissionError(n *incomingTask[T, K, R]) error {
	if n.keyErr != nil {
		return n.keyErr
	}
	if f.config.Weigh != nil {
		return n.weight.check(weightBound(f.limits.WeightLimit))
	}
	return nil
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

func (f *Dispatcher[T, K, R]) newTask(n *incomingTask[T, K, R]) *flowqueue.Task[item[T, K, R], K] {
	t := f.queue.NewTask()
	t.Key = n.key
	t.Weight = int64(n.weight.size)
	t.Periodic = n.submission != nil && n.submission.series != nil
	t.MayBundle = f.usesBundles && n.submission == nil
	t.Value.task = n.task
	t.Value.submissions = n.submission
	t.Value.fromExecute = n.submission == nil
	t.Value.values = f.valuesOf(n)
	t.Value.ancestors = n.ancestors
	t.Value.merged = f.spec.CoalesceRunning && !t.Periodic
	if n.group != nil && !t.Periodic {
		f.joinGroup(t, n.group)
	}
	return t
}

// valuesOf returns the values that the runs of n are to see. It is nil in a pool with batches.
func (f *Dispatcher[T, K, R]) valuesOf(n *incomingTask[T, K, R]) context.Context {
	if f.spec.BatchSize > 0 {
		return nil
	}
	return f.base.Root.ValuesOf(n.values)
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
