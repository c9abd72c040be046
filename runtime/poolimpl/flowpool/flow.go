package flowpool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/adaptive"
	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/inspection"
	"github.com/poolgen/poolgen/runtime/poolimpl/priorityqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl/schedule"
	"github.com/poolgen/poolgen/runtime/poolimpl/stopwatch"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Dispatcher is where the tasks of a flow pool wait. It joins the flow queue, which decides what
// starts next, to the pool's lock and timer, its submitters and its futures. K is the type of a
// key or priority, and R that of a result.
//
// The pool's Base.Active counts runs, so that a batch is one. Its lock guards all that changes here.
type Dispatcher[T, K, R any] struct {
	config Config[T, K, R]
	spec   *Spec // the defaults, which need no lock
	limits *Spec // as the options and Configure have left them

	keyOf         func(T) K
	newGroup      func(T, K) mergeGroup[T, K, R] // nil unless MergeBy has been called
	checkKey      func(K) error                  // nil unless a priority may be refused
	comparePanics *priorityqueue.PanicLog
	base          *poolimpl.Base[T]
	clock         *schedule.Clock
	shortcuts

	queue flowqueue.Queue[item[T, K, R], K]
	// timeIsFresh says that the clock has just been read, so the next Take must not read it again.
	// A task that was admitted because it could start at that time is then sure to start.
	timeIsFresh bool
	flushes     int // while it is positive, batches start without waiting to fill

	blocked      poolimpl.Blocked[blockedTask[T, K, R]]
	spareRuns    *Run[T, K, R] // the top of a stack
	spareBundles bundleCache[T]
	activeRuns   inspection.RunningTasks[*Run[T, K, R]] // under Inspect, the runs by their start
	noneActive   poolimpl.Event                         // fires when no task is active

	callerWaits list.List[callerWait[T, K, R]] // under queue.max_wait, by admission

	groupArrivals uint64 // how many tasks have joined a mergeGroup

	controller         *adaptive.Controller // nil unless the pool adapts its size
	loggedMissedTarget bool

	retried, coalesced, batches, expired uint64

	shares *rateShares // nil until a queue outside the process shares the rate
}

// Config is what the Dispatcher needs of a generated pool.
type Config[T, K, R any] struct {
	// SubmissionOf returns the submission in one of the pool's futures.
	SubmissionOf func(future poolimpl.Canceler) *Submission[T, K, R]
	// Assign gives a run to a worker, under the lock. It is nil in a pool with keys or batches.
	Assign func(*Run[T, K, R])

	// The rest is the user's functions and the spec's other keys. Any field may be zero, and no function
	// runs under the lock.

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
	Stopwatch *stopwatch.Stopwatch
}

// ByKey gives each key its own line. Like ByPriority, it comes before Init.
func ByKey[T any, K comparable, R any](f *Dispatcher[T, K, R], keyOf func(T) K) {
	f.keyOf = keyOf
	flowqueue.ByKey(&f.queue)
}

// ByPriority starts the task with the lowest priority first. compare runs under the lock.
func (f *Dispatcher[T, K, R]) ByPriority(priorityOf func(T) K, compare func(a, b K) int) {
	f.keyOf = priorityOf
	f.queue.ByPriority(compare)
}

// ByComparison is ByPriority for a priority that has its own Compare.
func ByComparison[T any, K priorityqueue.Ordered[K], R any](f *Dispatcher[T, K, R], priorityOf func(T) K) {
	f.checkKey = priorityqueue.CheckPriority[K]
	f.ByPriority(priorityOf, func(a, b K) int { return priorityqueue.Compare(f.comparePanics, a, b) })
}

// Init joins f to a pool that has called InitWorkers, and starts its clock.
func (f *Dispatcher[T, K, R]) Init(base *poolimpl.Base[T], clock *schedule.Clock, config Config[T, K, R]) {
	f.base = base
	f.clock = clock
	f.config = config
	f.spec = base.Spec().Flow.(*Spec)
	f.limits = base.Flow.(*Spec)
	f.blocked.Attach(&base.Lifecycle)
	f.comparePanics = priorityqueue.NewPanicLog(&base.Lifecycle)
	clock.Init(f.onTimer)
	if f.config.Stopwatch != nil {
		f.config.Stopwatch.InitAt(clock.Epoch())
	}
	f.applyLimits()
	f.shortcuts = f.findShortcuts()
	f.queue.SplitBundle = f.splitBundle
	callbacks := poolimpl.FlowCallbacks[T]{
		HandBack:    f.handBack,
		OnConfigure: f.configure,
		OnShutdown:  f.shutDown,
		JoinsRuns:   f.spec.CoalesceRunning,
		HasDueTasks: f.hasDueTasks,
	}
	if f.spec.BatchSize > 0 {
		callbacks.Batcher = f
	}
	if config.Assign != nil {
		callbacks.StartAwaited = f.startAwaited
	}
	if f.spec.Rate.N > 0 || f.spec.WeightRate.N > 0 {
		callbacks.ShareRate = f.shareRate
	}
	base.InitFlow(callbacks)
	base.OnStats(f.fillStats)
}

// advanceIfNeeded tells the queue the time, unless nothing depends on it. Reading the clock is costly.
func (f *Dispatcher[T, K, R]) advanceIfNeeded() {
	if f.queue.NeedsTime() || f.config.Stopwatch != nil || f.spec.MaxWait > 0 {
		f.advance()
	}
}

// change makes a change under the lock and at the present time, and starts whatever that allows.
func (f *Dispatcher[T, K, R]) change(apply func()) {
	f.base.Lock()
	defer f.base.WakeAndUnlock()
	f.advance()
	apply()
	f.base.Balance()
}

// onTimer runs when the pool's timer fires.
func (f *Dispatcher[T, K, R]) onTimer() {
	f.change(func() {
		f.clock.StopTimer()
		f.sweep()
	})
}

// sweep makes the queue forget some idle keys. It reads the time afterwards, so that the next
// sweep is due later and the lock is free in between.
func (f *Dispatcher[T, K, R]) sweep() {
	f.queue.Sweep()
	f.advance()
}

// AdmitOrArmTimer is the last step of balancing, when Take has no more. It admits one blocked submitter or
// else sets the timer, and reports whether Take may have more now.
func (f *Dispatcher[T, K, R]) AdmitOrArmTimer() bool {
	if f.blocked.Len() > 0 && f.unblock() {
		return true
	}
	b := f.base
	b.Queued = f.queue.Len()
	if b.Spec().CoreTimeout {
		b.KeepLastWorker(b.Queued > 0)
	}
	if b.Active == 0 {
		f.noneActive.Fire()
	}
	if b.Queued == 0 && f.clock.FollowsWall() {
		f.clock.StopWatching() // even if the timer is needed again for a sweep
	}
	start := f.queue.NextDue()
	sweep := f.queue.NextSweep()
	if sweep != instant.Never && b.State() != pools.Running {
		sweep = instant.Never // since a terminated pool leaves no timer
		if b.Queued == 0 && b.Active == 0 {
			f.queue.Sweep() // No timer will forget the last keys.
		}
	}
	if due := min(start, sweep, f.nextExpiry()); due != instant.Never {
		if !f.clock.Reached(due) {
			return false
		}
		f.advance()
		f.sweep()
		f.expire()
		return true
	}
	// While the workers are busy a stale timer costs less than stopping and setting it each time.
	if b.Queued == 0 {
		f.clock.StopWatching()
	}
	return false
}

// NeedsBalance follows a Take by a worker that goes on, and reports whether balancing could do anything.
func (f *Dispatcher[T, K, R]) NeedsBalance() bool {
	q := &f.queue
	if q.HasWorker() || q.Len() == 0 || f.blocked.Len() > 0 || f.base.HasPendingLoans() {
		return true
	}
	// A worker that goes from run to run is the only one who can set the timer for these.
	if q.SweepIsSooner() || (f.callerWaits.Len > 0 && f.needsExpiryTimer()) {
		return true
	}
	f.timeIsFresh = false
	return false
}

// configure applies the limits that Configure has just changed. It runs under the lock.
func (f *Dispatcher[T, K, R]) configure() {
	f.limits = f.base.Flow.(*Spec)
	f.advance()
	f.applyLimits()
	f.rejectOverweight()
}

// applyLimits gives the controller, if there is one, and the queue the pool's present limits.
func (f *Dispatcher[T, K, R]) applyLimits() {
	if f.spec.Adapts() {
		f.applyBounds()
	}
	f.applyRules()
}

func (f *Dispatcher[T, K, R]) hasDueTasks() bool { return f.queue.Len() > f.queue.Delayed() }

func (f *Dispatcher[T, K, R]) fillStats(stats *pools.Stats) {
	q := &f.queue
	f.advanceIfNeeded()
	if f.spec.KeyBreaker.Failures > 0 {
		q.Sweep() // The breaker of a key that can be forgotten no longer counts.
	}
	stats.Broken = q.Broken()
	stats.Expired = f.expired
	stats.Active = q.Active()
	stats.Accepted = uint64(q.Active()+q.Len()) + stats.Completed + stats.Dropped
	stats.Delayed = q.Delayed()
	stats.Paused = q.Paused()
	stats.BackingOff = q.BackingOff()
	stats.Weight = q.Weight()
	stats.Retried = f.retried
	stats.Coalesced = f.coalesced
	stats.Batches = f.batches
}
