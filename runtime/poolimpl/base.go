package poolimpl

import (
	"log/slog"
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Base is what all pools have in common: the lock, the counts, and everything that
// happens seldom. It is the first field of a pool, and the queue is the second.
type Base[T any] struct {
	disposal[T]
	_ [basePadding]byte
	Lifecycle
}

// basePadding starts a cache line at the lock, so that all which a task writes is in it.
const basePadding = (64 - (unsafe.Sizeof(disposal[int]{})+unsafe.Offsetof(Lifecycle{}.Mutex))%64) % 64

// Lifecycle is the part of a Base that knows nothing of the type of a task.
type Lifecycle struct {
	// These are from Callbacks and FlowCallbacks, and may be nil.
	onConfigure, onShutdown, onTerminated func()
	hasReadyTasks                         func() bool
	shareRate                             func() integration.RateShare
	hasErrorHook                          bool

	drainCalled atomic.Bool

	Root Root

	spec            *Spec
	report          *Reporter
	losses          *losses
	ctl             *atomic.Uint64
	blocked         BlockedSubmitters
	balance, unlock func()
	workerSet       WorkerSet
	describers      []func(*pools.Stats) // see OnStats
	batcher         Batcher              // nil unless the handler takes batches

	// Mutex guards the rest.
	idlers
	// terminationHolds counts what termination waits for: each worker's goroutine, and each caller
	// that is disposing of a task.
	terminationHolds       int
	activeOffWorkers       int // submitters that are running a task themselves
	goroutines             int // of the workers, with those that are leaving
	callerRuns             uint64
	missed                 uint64      // slots that periodic tasks have skipped
	snapshot               pools.Stats // saves Stats an allocation
	largest                int
	becameIdle, terminated Event
	closed                 chan struct{} // see closing
	insiders               insiders
	starts                 StartTracker       // nil unless the spec has workers.start
	shutdownStep           func() (more bool) // see StartShutdownSteps
	steps                  int
	handBackStarted        bool // a ShutdownNow has taken on the queue

	Limits
	Active                    int // tasks that are running, or are promised a worker
	Failed, Dropped, Rejected uint64

	Mutex
	Completed uint64
	Queued    int
}

// BlockedSubmitters is a pool's blocked submitters.
type BlockedSubmitters interface {
	Len() int
	Answer(error)
}

// WorkerSet is a pool's workers. Its methods run under the lock.
type WorkerSet interface {
	// StartCore starts the missing core workers, and returns how many that was.
	StartCore() int
	// ApplyLimits takes up new limits.
	ApplyLimits()
	// DismissAll dismisses the idle workers of a pool that will get no more tasks.
	DismissAll()
	// HasPendingWork reports whether WaitIdle has to wait, though no task is Active.
	HasPendingWork() bool
	// Describe adds to a snapshot.
	Describe(*pools.Stats)
}

// A pool has its run state and its number of workers in one word, called ctl, so that it can read them without the lock.
const (
	// StateShift is the lowest bit of the run state.
	StateShift = 61
	// WorkersMask has the bits that count workers.
	WorkersMask = 1<<31 - 1
)

// Name returns the pool's name.
func (l *Lifecycle) Name() string { return l.report.Name() }

// State returns the run state. Like the two below, it needs no lock.
func (l *Lifecycle) State() pools.State { return pools.State(l.ctl.Load() >> StateShift) }

// HasStopped reports whether ShutdownNow has been called, or the pool is past that state.
func (l *Lifecycle) HasStopped() bool { return l.State() >= pools.Stop }

// Workers returns the number of workers.
func (l *Lifecycle) Workers() int { return int(l.ctl.Load() & WorkersMask) }

// advance moves the state forward, never back.
func (l *Lifecycle) advance(to pools.State) {
	if from := l.State(); from < to {
		l.ctl.Add(uint64(to-from) << StateShift)
	}
}

// OnStats has describe add to each snapshot, under the lock. It is for a constructor.
func (l *Lifecycle) OnStats(describe func(*pools.Stats)) {
	l.describers = append(l.describers, describe)
}

// Stats returns a consistent snapshot.
func (l *Lifecycle) Stats() pools.Stats {
	l.Lock()
	defer l.Unlock()
	s := &l.snapshot
	*s = pools.Stats{
		State: l.State(), Core: l.Core, Max: l.Max, QueueCapacity: l.Capacity,
		Workers: l.Workers(), LargestWorkers: l.largest,
		Active: l.Active, Queued: l.Queued, Blocked: l.blocked.Len(),
		Accepted:  uint64(l.Active+l.Queued) + l.Completed + l.Dropped,
		Completed: l.Completed, Failed: l.Failed, Dropped: l.Dropped, Rejected: l.Rejected, CallerRuns: l.callerRuns,
		Missed: l.missed,
	}
	l.workerSet.Describe(s)
	for _, describe := range l.describers {
		describe(s)
	}
	return *s
}

// Configure applies all of opts or, if it returns an error, none.
func (l *Lifecycle) Configure(opts []pools.Option) error {
	l.Lock()
	defer l.unlock()
	if err := l.spec.Configure(&l.Limits, l.Name(), opts); err != nil {
		return err
	}
	l.workerSet.ApplyLimits()
	if l.onConfigure != nil {
		l.onConfigure()
	}
	l.balance()
	return nil
}

// Prestart starts the missing core workers, and returns how many that was.
func (l *Lifecycle) Prestart() int {
	l.Lock()
	defer l.unlock()
	if l.State() != pools.Running {
		return 0
	}
	return l.workerSet.StartCore()
}

// LogFailure logs the failure of a task.
func (b *Base[T]) LogFailure(task T, err error) { b.report.FailedWith("task", err, TaskAttr(task)) }

// TaskAttr names the task in a log line if it says how it is to be logged. Any other may hold
// secrets or megabytes, and gives the empty attribute.
func TaskAttr[T any](task T) slog.Attr {
	if valuer, ok := any(task).(slog.LogValuer); ok {
		return slog.Any("task", valuer)
	}
	return slog.Attr{}
}

// CallHook calls the function of the spec that is known as what. A panic in it is logged,
// unless the pool is to crash.
func (l *Lifecycle) CallHook(what string, call func()) {
	if !l.spec.Crash {
		defer l.report.Recover(what)
	}
	call()
}

// CallAndLog is CallHook, and logs the function's error too.
func (l *Lifecycle) CallAndLog(what string, call func() error) {
	l.CallHook(what, func() {
		if err := call(); err != nil {
			l.report.Failed(what, err)
		}
	})
}
