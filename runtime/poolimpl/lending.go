package poolimpl

import (
	"context"
	"slices"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// A place is the right to be one of the Max tasks that run. A task that waits for its own pool lends
// its place, so that the pool has room for the task that it waits for. The waiting task keeps its
// worker and stays Active, and another worker stands in for it.
//
// In a pool without keys or batches, only the awaited task may borrow the place. It takes that as soon
// as it may start or, if it is running already, frees its own. When its run ends the place goes straight
// back. So the waiting task never depends on an unrelated one, which might need a lock that it holds.
//
// With keys or batches, other tasks may have to run before the awaited one, so any task may borrow
// the place. The waiting task then gets the next place that is free, ahead of the queue.

// WaitState says what a worker's task is doing with its place.
type WaitState uint8

const (
	// NotWaiting is the state of a task that uses its place.
	NotWaiting WaitState = iota
	// Holding is the state of a task that waits, and keeps its place empty.
	Holding
	// Lending is the state of a task that waits, and whose place is not counted as in use.
	Lending
	// Resuming is the state of a task whose wait is over, and that needs a place to go on. It counts
	// as using one, so that no queued task gets that first.
	Resuming
)

// PlaceCounter is a worker in a pool that has counts of its own to keep while a task waits. Its
// methods run under the lock.
type PlaceCounter interface {
	// HasPlace reports whether the worker has a place to lend.
	HasPlace() bool
	// ChangeState follows each change of the task's WaitState.
	ChangeState(from, to WaitState)
	// MayResume reports whether the task may go on, if a place is free.
	MayResume() bool
}

// loan is the wait of one worker's task.
type loan struct {
	worker  *Worker
	awaited AwaitedTask // zero if it waits for no task in particular
	state   WaitState
	node    list.Node[*loan] // in holding or resuming
	resumed chan struct{}    // closed when it leaves the state Resuming; nil unless the worker sleeps
}

// loans has a pool's waits from inside. The pool's lock guards it.
type loans struct {
	byPromise         map[*Promise][]*loan
	holding, resuming list.List[*loan]
	// startAwaited gives a task a worker if it may start now, and reports whether it has one. It is nil
	// if any task may borrow a place.
	startAwaited func(AwaitedTask) bool
	// spares is how many stand-ins may stay for later waits, while any task is active.
	spares int
}

// PlacesInUse returns how many tasks count towards Max. It runs under the lock.
func (l *Lifecycle) PlacesInUse() int { return l.Active - l.lent }

// Lend begins a wait for task, which may be zero. Resume must follow the wait. If the call is from
// inside and holds up the task, Lend does nothing and reports false.
func (c *Caller) Lend(task AwaitedTask) (ok bool) {
	if !c.IsInside() {
		return true
	}
	l, w := c.pool, c.worker
	l.Lock()
	defer l.wakeThenUnlock()
	if !w.hasPlace() {
		return true // The call is from workers.start or workers.stop, or from inside Block.
	}
	if task.Promise != nil && w.holdsUp(task) {
		return false
	}
	w.loan = &loan{worker: w, awaited: task}
	w.loan.node.Value = w.loan
	if l.loans.byPromise == nil {
		l.loans.byPromise = map[*Promise][]*loan{}
	}
	l.loans.byPromise[task.Promise] = append(l.loans.byPromise[task.Promise], w.loan)
	l.setWaitState(w.loan, Holding)
	l.balance()
	return true
}

// Resume ends the wait that Lend began, and returns once the task has a place again. If ctx ends first
// the task goes on without one, so that more than Max tasks run until one of them ends.
func (c *Caller) Resume(ctx context.Context) {
	if c.worker == nil || c.worker.loan == nil {
		return
	}
	l, ln := c.pool, c.worker.loan
	c.worker.loan = nil
	l.Lock()
	if ln.state == Holding && !l.lendsToAny(ln) {
		l.endLoan(ln)
	} else {
		l.setWaitState(ln, Resuming)
	}
	l.balance()
	if ln.state == NotWaiting {
		l.wakeThenUnlock()
		return
	}
	ln.resumed = make(chan struct{})
	l.wakeThenUnlock()

	if Await(ctx, ln.resumed) == nil {
		return
	}
	l.Lock()
	defer l.wakeThenUnlock()
	if ln.state == Resuming {
		l.endLoan(ln)
		l.balance()
	}
}

// ReturnPlaces follows each run of a task that has a future, under the lock. Those who wait for the
// task get their places back before its worker can take another.
func (l *Lifecycle) ReturnPlaces(p *Promise) {
	if l.loans.byPromise != nil {
		l.returnPlaces(p)
	}
}

func (l *Lifecycle) returnPlaces(p *Promise) {
	for _, ln := range slices.Clone(l.loans.byPromise[p]) {
		switch {
		case ln.state == Lending:
			l.setWaitState(ln, Holding)
		case ln.state == Resuming && !l.lendsToAny(ln):
			l.endLoan(ln)
		}
	}
}

// HasPendingLoans reports whether BalanceLoans could do anything. It runs under the lock.
func (l *Lifecycle) HasPendingLoans() bool { return l.loans.holding.Len+l.loans.resuming.Len > 0 }

// BalanceLoans gives the free places to the tasks whose waits are over, and lends those that are being
// held empty to the tasks that may now have them. It runs under the lock, before queued tasks get a place.
func (l *Lifecycle) BalanceLoans() {
	if l.HasPendingLoans() {
		l.balanceLoans()
	}
}

func (l *Lifecycle) balanceLoans() {
	for n := l.loans.resuming.First; n != nil && l.hasPlaceToResume(); {
		next := n.Next
		if counter := n.Value.worker.Places; counter == nil || counter.MayResume() {
			l.endLoan(n.Value)
		}
		n = next
	}
	for n := l.loans.holding.First; n != nil; {
		next := n.Next
		if l.findBorrower(n.Value) {
			l.setWaitState(n.Value, Lending)
		}
		n = next
	}
}

func (l *Lifecycle) hasPlaceToResume() bool {
	others := l.workerSet.PlacesInUse() - l.loans.resuming.Len
	// If every other place is being held empty, no task is running that could free one.
	return others < l.Max || others == l.loans.holding.Len
}

func (l *Lifecycle) lendsToAny(ln *loan) bool {
	return l.loans.startAwaited == nil || ln.awaited.Promise == nil
}

// findBorrower reports whether the place of ln is to be lent now. It may start the awaited task.
func (l *Lifecycle) findBorrower(ln *loan) bool {
	p := ln.awaited.Promise
	if p != nil && p.IsSettled() {
		return false // The wait is about to end.
	}
	if l.lendsToAny(ln) {
		return true
	}
	isBorrowing := slices.ContainsFunc(l.loans.byPromise[p], func(other *loan) bool { return other.state != Holding })
	return !isBorrowing && l.loans.startAwaited(ln.awaited)
}

// endLoan lets the waiting task of ln go on.
func (l *Lifecycle) endLoan(ln *loan) {
	l.setWaitState(ln, NotWaiting)
	p := ln.awaited.Promise
	others := slices.DeleteFunc(l.loans.byPromise[p], func(other *loan) bool { return other == ln })
	switch {
	case len(others) > 0:
		l.loans.byPromise[p] = others
	case len(l.loans.byPromise) > 1:
		delete(l.loans.byPromise, p)
	default:
		l.loans.byPromise = nil // A map never shrinks, and nil is the cheapest test for no loans.
	}
	if ln.resumed != nil {
		close(ln.resumed)
	}
}

// setWaitState moves ln to another state, and keeps all the counts.
func (l *Lifecycle) setWaitState(ln *loan, to WaitState) {
	from := ln.state
	ln.state = to
	switch from {
	case Holding:
		l.loans.holding.Remove(&ln.node)
	case Lending:
		l.lent--
	case Resuming:
		l.loans.resuming.Remove(&ln.node)
	}
	switch to {
	case Holding:
		l.loans.holding.PushLast(&ln.node)
	case Lending:
		l.lent++
		l.loans.spares = min(max(l.loans.spares, l.lent), l.Max)
	case Resuming:
		l.loans.resuming.PushLast(&ln.node)
	}
	w := ln.worker
	if w.Places != nil {
		w.Places.ChangeState(from, to)
	}
	if w.Started && (from == NotWaiting || to == NotWaiting) {
		l.starts.WorkerWaits(to != NotWaiting)
	}
}

// startQueuedJob is startAwaited for a pool that queues its tasks as jobs. start is Callbacks.StartAwaited.
func (b *Base[T]) startQueuedJob(task AwaitedTask, start func(Canceler) bool) bool {
	if phase := task.Promise.Phase; phase != Queued {
		return phase == Active || phase == Claimed
	}
	// A shutdown may have set the queue aside, and decides by itself what becomes of those tasks.
	if b.HasStopped() || b.IsShutdownUnderWay() || !start(task.Future) {
		return false
	}
	b.sweepIfMostlyTombstones()
	return true
}
