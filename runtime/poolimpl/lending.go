package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// A place is the right to be one of the Max tasks that run. A task that waits for its own pool lends
// its place, so that the pool has room for the task that it waits for. The waiting task keeps its
// worker and stays Active, and another worker stands in for it.
//
// In a pool without keys or batches, only the awaited task may borrow the place. If it is queued, it
// starts there as soon as it may. If it is running already, it moves there and leaves its own place to
// the queue. When its run ends, the place goes straight back. So the waiting task never depends on an
// unrelated one, which might need a lock that it holds.
//
// With keys or batches, other tasks may have to run before the awaited one, so any task may borrow
// the place. The waiting task then gets the next place that is free, ahead of the queue.

// WaitState says what a worker's task is doing with its place.
type WaitState uint8

const (
	// NotWaiting is the state of a task that uses its place.
	NotWaiting WaitState = iota
	// Reserving is the state of a task that waits, and keeps its place empty.
	Reserving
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
	worker   *Worker
	promises []*Promise  // those of the waiting task
	awaited  AwaitedTask // zero if it waits for no task in particular
	limit    *GroupLimit // nil unless it waits at the limit of a group
	toAny    bool        // any task may have the place, so it does not simply come back
	isSecond bool        // the place is reserved for a task that has borrowed another

	state     WaitState
	stateNode list.Node[*loan] // in reserving or resuming
	resumed   chan struct{}    // closed when it leaves the state Resuming; nil unless the worker sleeps

	// borrower is the task at the end of whose run the place comes back, or nil.
	borrower     *Promise
	borrowerNode list.Node[*loan] // in byBorrower
}

// loans has a pool's waits from inside. The pool's lock guards it.
type loans struct {
	count               int
	reserving, resuming list.List[*loan]
	// These two are nil while count is 0, since a map never shrinks.
	byBorrower    map[*Promise]*list.List[*loan]
	byWaitingTask map[*Promise]*loan

	// startAwaited returns the task that takes a place which is lent to the given one, or nil if none
	// can yet. It gives that a worker unless it has one. It is nil if any task may borrow a place.
	startAwaited func(AwaitedTask) *Promise
	// spares is how many stand-ins may stay for later waits, while any task is active.
	spares int
}

// Awaited returns the future for which the task of w is beginning to wait, or nil. It runs under the lock.
func (w *Worker) Awaited() Canceler { return w.loan.awaited.Future }

// PlacesInUse returns how many tasks count towards Max. It runs under the lock.
func (l *Lifecycle) PlacesInUse() int { return l.Active - l.lent }

// BeginWait precedes a wait for task, which may be zero, and EndWait must follow that wait. If the
// call is from inside and blocks the task, BeginWait does nothing and reports false.
func (c *Caller) BeginWait(task AwaitedTask) (canEnd bool) {
	if !c.IsInside() {
		return true
	}
	c.pool.Lock()
	defer c.pool.wakeThenUnlock()
	if task.Promise != nil && c.worker.blocks(task) {
		return false
	}
	c.beginLoan(&loan{worker: c.worker, awaited: task})
	return true
}

func (c *Caller) beginLoan(ln *loan) {
	l, w := c.pool, c.worker
	if !w.hasPlace() {
		return // The call is from workers.start or workers.stop, or from inside Block.
	}
	l.breakCircle(ln)
	if l.loans.count == 0 {
		l.loans.byBorrower = map[*Promise]*list.List[*loan]{}
		l.loans.byWaitingTask = map[*Promise]*loan{}
	}
	l.loans.count++
	c.loan = ln
	w.loan = ln
	ln.toAny = l.loans.startAwaited == nil || ln.awaited.Promise == nil
	ln.stateNode.Value = ln
	ln.borrowerNode.Value = ln
	for _, p := range w.Promises() {
		l.AddToWait(w, p)
	}
	l.setWaitState(ln, Reserving)
	l.balance()
}

// AddToWait notes that p is a future of the task of w, which is waiting. It runs under the lock.
func (l *Lifecycle) AddToWait(w *Worker, p *Promise) {
	if l.loans.byWaitingTask[p] != w.loan {
		l.loans.byWaitingTask[p] = w.loan
		w.loan.promises = append(w.loan.promises, p)
	}
}

// EndWait returns once the caller has a place again. If ctx ends first the caller goes on without one,
// so that more than Max tasks run until one of them ends.
func (c *Caller) EndWait(ctx context.Context) {
	l, ln := c.pool, c.loan
	if ln == nil {
		return
	}
	c.loan = nil
	l.Lock()
	l.askForPlaceBack(ln)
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

// askForPlaceBack follows the end of the wait. It may be called again.
func (l *Lifecycle) askForPlaceBack(ln *loan) {
	switch {
	case ln.state == NotWaiting || ln.state == Resuming:
	case ln.state == Reserving && !ln.toAny:
		l.endLoan(ln)
	default:
		l.setWaitState(ln, Resuming)
	}
}

// ReturnPlaces follows each run of a task that has a future, under the lock. Those who have lent the task
// their places get them back before its worker can take another.
func (l *Lifecycle) ReturnPlaces(p *Promise) {
	if l.loans.count > 0 {
		l.returnPlaces(p)
	}
}

func (l *Lifecycle) returnPlaces(p *Promise) {
	for l.IsBorrowing(p) {
		ln := l.loans.byBorrower[p].First.Value
		l.forgetBorrower(ln)
		switch {
		case ln.state == Lending:
			l.setWaitState(ln, Reserving)
		case !ln.toAny:
			l.endLoan(ln)
		}
	}
}

// IsBorrowing reports whether a place has been lent to the task of p. It runs under the lock.
func (l *Lifecycle) IsBorrowing(p *Promise) bool { return l.loans.byBorrower[p] != nil }

// HasPendingLoans reports whether BalanceLoans could do anything. It runs under the lock.
func (l *Lifecycle) HasPendingLoans() bool { return l.loans.reserving.Len+l.loans.resuming.Len > 0 }

// BalanceLoans gives the free places to the tasks whose waits are over, and lends the reserved ones to
// the tasks that may now have them. It runs under the lock, before queued tasks get a place.
func (l *Lifecycle) BalanceLoans() {
	if l.HasPendingLoans() {
		l.balanceLoans()
	}
}

func (l *Lifecycle) balanceLoans() {
	l.lendReservedPlaces()
	// A task that goes on may leave its borrower free to borrow another's place.
	for l.resumeTasks() || l.giveUpSecondReservation() {
		l.lendReservedPlaces()
	}
}

func (l *Lifecycle) lendReservedPlaces() {
	for n := l.loans.reserving.First; n != nil; {
		ln := n.Value
		n = n.Next
		p := ln.awaited.Promise
		switch {
		case p != nil && p.IsSettled():
			l.askForPlaceBack(ln)
		case ln.toAny:
			l.lend(ln, p)
		default:
			l.lendToAwaited(ln)
		}
	}
}

// lendToAwaited lends the place of ln to the task that it waits for, if that can take it.
func (l *Lifecycle) lendToAwaited(ln *loan) {
	borrower := ln.awaited.Promise
	if !l.IsBorrowing(borrower) {
		borrower = l.loans.startAwaited(ln.awaited)
	}
	ln.isSecond = borrower != nil && l.IsBorrowing(borrower)
	if borrower != nil && !ln.isSecond {
		l.lend(ln, borrower)
	}
}

// resumeTasks gives the free places to the tasks whose waits are over, and reports whether it did.
func (l *Lifecycle) resumeTasks() (resumed bool) {
	for n := l.loans.resuming.First; n != nil && l.placesNotResuming() < l.Limit(); {
		ln := n.Value
		n = n.Next
		if counter := ln.worker.Places; counter == nil || counter.MayResume() {
			l.endLoan(ln)
			resumed = true
		}
	}
	return resumed
}

// placesNotResuming returns how many places are reserved, or in use by tasks that run.
func (l *Lifecycle) placesNotResuming() int { return l.workerSet.PlacesInUse() - l.loans.resuming.Len }

// giveUpSecondReservation keeps a task that needs a place from waiting for ever while all are reserved.
// It then frees a place that is reserved for a task which has one already, and reports whether it did.
func (l *Lifecycle) giveUpSecondReservation() bool {
	if l.loans.resuming.Len == 0 || l.placesNotResuming() > l.loans.reserving.Len {
		return false
	}
	for n := l.loans.reserving.First; n != nil; n = n.Next {
		if ln := n.Value; ln.isSecond {
			ln.toAny = true
			return true
		}
	}
	return false
}

// lend stops counting the place of ln as in use, until a run of borrower ends. borrower may be nil.
func (l *Lifecycle) lend(ln *loan, borrower *Promise) {
	l.setWaitState(ln, Lending)
	if borrower == nil {
		return
	}
	if !l.IsBorrowing(borrower) {
		l.loans.byBorrower[borrower] = &list.List[*loan]{}
	}
	l.loans.byBorrower[borrower].PushLast(&ln.borrowerNode)
	ln.borrower = borrower
}

func (l *Lifecycle) forgetBorrower(ln *loan) {
	if ln.borrower == nil {
		return
	}
	lenders := l.loans.byBorrower[ln.borrower]
	lenders.Remove(&ln.borrowerNode)
	if lenders.Len == 0 {
		delete(l.loans.byBorrower, ln.borrower)
	}
	ln.borrower = nil
}

// endLoan lets the waiting task of ln go on.
func (l *Lifecycle) endLoan(ln *loan) {
	l.setWaitState(ln, NotWaiting)
	l.forgetBorrower(ln)
	ln.worker.loan = nil
	for _, p := range ln.promises {
		delete(l.loans.byWaitingTask, p)
	}
	l.loans.count--
	if l.loans.count == 0 {
		l.loans.byBorrower = nil
		l.loans.byWaitingTask = nil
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
	case Reserving:
		l.loans.reserving.Remove(&ln.stateNode)
	case Lending:
		l.lent--
	case Resuming:
		l.loans.resuming.Remove(&ln.stateNode)
	}
	switch to {
	case Reserving:
		l.loans.reserving.PushLast(&ln.stateNode)
	case Lending:
		l.lent++
		l.loans.spares = min(max(l.loans.spares, l.lent), l.Max)
	case Resuming:
		l.loans.resuming.PushLast(&ln.stateNode)
	}
	w := ln.worker
	if w.Places != nil {
		w.Places.ChangeState(from, to)
	}
	if w.Started && (from == NotWaiting || to == NotWaiting) {
		l.starts.WorkerWaits(to != NotWaiting)
	}
}

// startQueuedJob reports whether task has a worker, in a pool that queues its tasks as jobs. If it is
// queued, start is Callbacks.StartAwaited.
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
