package poolimpl

import (
	"context"
	"sync"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Flow is where the tasks of a flow pool wait. It joins the flow queue, which decides what
// starts next, to the pool's lock and timer, its submitters and its futures. K is the type of a
// key or priority, and R that of a result.
//
// The pool's Base.Active counts runs, so that a batch is one. Its lock guards all that changes here.
type Flow[T, K, R any] struct {
	// A constructor sets these before Init, if its spec asks. No function runs under the lock.
	Weigh    func(T) Weight
	OnReject func(context.Context, T) error
	OnRetry  func(context.Context, T, error, time.Duration)
	OnError  func(context.Context, T, error)
	// Before and After are the hooks of a pool with batches.
	Before func(context.Context, T)
	After  func(context.Context, T, R, error)
	// Inspect makes Running work.
	Inspect bool
	// Stopwatch gets the timings of each task's last run.
	Stopwatch *Stopwatch

	keyOf    func(T) K
	checkKey func(K) error // nil unless a priority may be refused
	base     *Base[T]
	clock    *Clock
	bundles  bool // see mayBundle

	queue flow.Queue[item[T, K, R], K]
	// timeHolds keeps the next Take from reading the time, which has just been read. So it starts
	// a task that was admitted for being able to.
	timeHolds bool
	hurries   int // callers that wait for batches which nobody may fill

	blocked      list[blocker[T, K, R]] // by arrival
	spareBlocked sync.Pool              // per pool, since a channel must not leave its synctest bubble
	spareRuns    []*Run[T, K, R]
	spareBundles bundles[T]
	roster       list[listing[T, K, R]] // under Inspect, the runs by their start
	still        Event                  // no task is active

	retried, coalesced, batches uint64

	shares *rateShares // nil until a queue outside the process shares the rate
}

// item is a task as the flow queue holds it.
type item[T, K, R any] struct {
	task      T
	values    context.Context // for its runs
	tickets   *Ticket[T, K, R]
	failure   error                   // of its last run
	joint     *jointFailure           // if that failed its whole batch
	run       *Run[T, K, R]           // while it is active, unless it is pinned
	runs      int                     // that have failed, in this period
	uncounted int                     // those of them that came before its latest submission, and spend none of its attempts
	merger    *merger[T, K, R]        // once a future has merged
	bundle    *bundle[T]              // the tasks that follow it, if any do
	blocker   *node[blocker[T, K, R]] // while its submitter waits for room

	pinned     bool // Execute submitted it, and never gives up
	merged     bool
	givenUp    bool // while it was active
	toldToWait bool // pools.RetryAfter has set its back-off
}

// ByKey gives each key its own line. Like ByPriority, it comes before Init.
func ByKey[T any, K comparable, R any](f *Flow[T, K, R], keyOf func(T) K) {
	f.keyOf = keyOf
	flow.ByKey(&f.queue)
}

// ByPriority starts the task with the lowest priority first. compare runs under the lock.
func (f *Flow[T, K, R]) ByPriority(priorityOf func(T) K, compare func(a, b K) int) {
	f.keyOf = priorityOf
	f.queue.ByPriority(compare)
}

// ByComparison is ByPriority for a priority that has its own Compare.
func ByComparison[T any, K Ordered[K], R any](f *Flow[T, K, R], priorityOf func(T) K) {
	f.checkKey = CheckPriority[K]
	f.ByPriority(priorityOf, func(a, b K) int { return Compare(&f.base.Life, a, b) })
}

// Init joins f to a pool that has called Employ, and starts its clock.
func (f *Flow[T, K, R]) Init(base *Base[T], clock *Clock) {
	f.base, f.clock = base, clock
	if clock.Init(f.alarm); f.Stopwatch != nil {
		f.Stopwatch.Follow(clock)
	}
	f.applyRules()
	f.bundles, f.queue.Unbundle = f.mayBundle(), f.unbundle
	base.staff = flowStaff[T, K, R]{base.staff, f}
	base.HandBack, base.OnShutdown = f.handBack, f.shutDown
	if base.flow.BatchSize > 0 {
		base.batcher = f
	}
}

// tick tells the queue the time, if that has any bearing.
func (f *Flow[T, K, R]) tick() {
	if f.queue.NeedsTime() || f.Stopwatch != nil {
		f.advance()
	}
}

// change makes a change under the lock and at the present time, and starts whatever that allows.
func (f *Flow[T, K, R]) change(apply func()) {
	f.base.Lock()
	defer f.base.unlock()
	f.advance()
	apply()
	f.base.balance()
}

func (f *Flow[T, K, R]) alarm() {
	f.change(func() {
		f.clock.Silence()
		f.sweep()
	})
}

// sweep forgets some keys. It reads the time afterwards, so that the lock is free before the next sweep.
func (f *Flow[T, K, R]) sweep() {
	f.queue.Sweep()
	f.advance()
}

// Review is the last step of balancing, when Take has no more. It admits one blocked submitter or
// else sets the alarm, and reports whether Take may have more now.
func (f *Flow[T, K, R]) Review() bool {
	if f.blocked.len > 0 && f.unblock() {
		return true
	}
	b := f.base
	b.Queued = f.queue.Len()
	if b.spec.CoreTimeout {
		b.KeepOne(b.Queued > 0)
	}
	if b.Active == 0 {
		f.still.Fire()
	}
	start, sweep := f.queue.NextDue(), f.queue.NextSweep()
	if sweep != never && b.state() != pools.Running {
		sweep = never // since a terminated pool leaves no timer
	}
	if due := min(start, sweep); due != never {
		if !f.clock.Reached(due) {
			return false
		}
		f.advance()
		f.sweep()
		return true
	}
	// While the workers are busy a stale alarm costs less than stopping and setting it each time.
	if b.Queued == 0 {
		f.clock.Rest()
	}
	return false
}

// Unbalanced follows a Take by a worker that goes on, and reports whether balancing could do anything.
func (f *Flow[T, K, R]) Unbalanced() bool {
	if q := &f.queue; q.HasWorker() || f.blocked.len > 0 || q.Len() == 0 {
		return true
	}
	if sweep := f.queue.NextSweep(); sweep != never && !f.clock.RingsBy(sweep) {
		return true
	}
	f.timeHolds = false
	return false
}

// flowStaff is the staff of a flow pool.
type flowStaff[T, K, R any] struct {
	staff
	f *Flow[T, K, R]
}

func (s flowStaff[T, K, R]) configure() {
	s.staff.configure()
	s.f.advance()
	s.f.applyRules()
	s.f.refuseTheHeavy()
}

func (s flowStaff[T, K, R]) busy() bool { return s.f.queue.Len() > s.f.queue.Delayed() }

func (s flowStaff[T, K, R]) describe(stats *pools.Stats) {
	f, q := s.f, &s.f.queue
	f.tick()
	stats.Active, stats.Accepted = q.Active(), uint64(q.Active()+q.Len())+stats.Completed+stats.Dropped
	stats.Delayed = q.Delayed()
	stats.Paused, stats.BackingOff, stats.Weight = q.Paused(), q.BackingOff(), q.Weight()
	stats.Retried, stats.Coalesced, stats.Batches = f.retried, f.coalesced, f.batches
}
