package poolimpl

import (
	"log/slog"
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Base is what all pools have in common: the lock, the counts, and everything that
// happens seldom. It is the first field of a pool, and the queue is the second.
type Base[T any] struct {
	Disposal[T]
	_ [basePadding]byte
	Life
}

// basePadding starts a cache line at the lock, so that all which a task writes is in it.
const basePadding = (64 - (unsafe.Sizeof(Disposal[int]{})+unsafe.Offsetof(Life{}.Mutex))%64) % 64

// Life is the part of a Base that knows nothing of the type of a task.
type Life struct {
	// A constructor sets these, if its pool needs them. The first two run under the lock.
	OnConfigure  func() // the limits have changed
	OnShutdown   func() // the pool is about to leave Running for Shutdown
	OnTerminated func() // the user's hook
	HasErrorHook bool

	Root Root

	spec            *Spec
	report          *Reporter
	losses          *losses
	ctl             *atomic.Uint64
	workerMask      uint64 // the bits of ctl that count workers
	blocked         Line
	balance, unlock func()
	staff           staff
	describers      []func(*pools.Stats) // see OnStats
	batcher         batcher              // nil unless the handler takes batches

	// Mutex guards the rest.
	idlers
	// holds counts what termination waits for: each worker's goroutine, and each caller
	// that is disposing of a task.
	holds             int
	callers           int // submitters that are running a task themselves
	goroutines        int // of the workers, with those that are leaving
	callerRuns        uint64
	missed            uint64 // slots that periodic tasks have skipped
	comparePanics     comparePanics
	snapshot          pools.Stats // saves Stats an allocation
	largest           int
	quiet, terminated Event
	closed            chan struct{} // see closing
	insiders          insiders
	starts            starts
	chore             func() (more bool) // see startChore
	steps             int
	handingBack       bool // a ShutdownNow has taken on the queue

	Limits
	Active                    int // tasks that are running, or are promised a worker
	Failed, Dropped, Rejected uint64

	Mutex
	Completed uint64
	Queued    int
}

// Line is a pool's blocked submitters.
type Line interface {
	Len() int
	Answer(error)
}

// staff is a pool's workers. Its methods run under the lock.
type staff interface {
	// prestart starts the missing core workers, and returns how many that was.
	prestart() int
	// configure takes up new limits.
	configure()
	// disband dismisses the idle workers of a pool that will get no more tasks.
	disband()
	// busy reports whether WaitIdle has to wait, though no task is Active.
	busy() bool
	describe(*pools.Stats)
}

const stateShift = 61

// Init applies a constructor's options to spec. ctl is the word in which the pool has its
// run state above its number of workers. balance restores the pool's invariants under
// the lock, and ends by calling Review.
func (l *Life) Init(spec *Spec, opts []pools.Option, ctl *atomic.Uint64, blocked Line, balance func()) (err error) {
	l.spec, l.ctl, l.blocked, l.balance, l.unlock = spec, ctl, blocked, balance, l.Unlock
	if own, ok := blocked.(interface{ serve(*Life) }); ok {
		own.serve(l)
	}
	l.Mutex.Init()
	l.Root.Init()
	l.losses = &losses{}
	l.Limits, l.report, err = spec.New(opts)
	return err
}

// Name returns the pool's name.
func (l *Life) Name() string { return l.report.Name() }

func (l *Life) state() pools.State { return pools.State(l.ctl.Load() >> stateShift) }
func (l *Life) hasStopped() bool   { return l.state() >= pools.Stop }
func (l *Life) workers() int       { return int(l.ctl.Load() & l.workerMask) }

// advance moves the state forward, never back.
func (l *Life) advance(to pools.State) {
	if from := l.state(); from < to {
		l.ctl.Add(uint64(to-from) << stateShift)
	}
}

// OnStats has describe add to each snapshot, under the lock. It is for a constructor.
func (l *Life) OnStats(describe func(*pools.Stats)) { l.describers = append(l.describers, describe) }

// Stats returns a consistent snapshot.
func (l *Life) Stats() pools.Stats {
	l.Lock()
	defer l.Unlock()
	s := &l.snapshot
	*s = pools.Stats{
		State: l.state(), Core: l.Core, Max: l.Max, QueueCapacity: l.Capacity,
		Workers: l.workers(), LargestWorkers: l.largest,
		Active: l.Active, Queued: l.Queued, Blocked: l.blocked.Len(),
		Accepted:  uint64(l.Active+l.Queued) + l.Completed + l.Dropped,
		Completed: l.Completed, Failed: l.Failed, Dropped: l.Dropped, Rejected: l.Rejected, CallerRuns: l.callerRuns,
		Missed: l.missed,
	}
	l.staff.describe(s)
	for _, describe := range l.describers {
		describe(s)
	}
	return *s
}

// Configure applies all of opts or, if it returns an error, none.
func (l *Life) Configure(opts []pools.Option) error {
	l.Lock()
	defer l.unlock()
	if err := l.spec.Configure(&l.Limits, l.Name(), opts); err != nil {
		return err
	}
	l.staff.configure()
	if l.OnConfigure != nil {
		l.OnConfigure()
	}
	l.balance()
	return nil
}

// Prestart starts the missing core workers, and returns how many that was.
func (l *Life) Prestart() int {
	l.Lock()
	defer l.unlock()
	if l.state() != pools.Running {
		return 0
	}
	return l.staff.prestart()
}

// Log logs the failure of a task.
func (b *Base[T]) Log(task T, err error) { b.report.failed("task", err, taskAttr(task)) }

// taskAttr names the task in a log line if it says how it is to be logged. Any other may hold
// secrets or megabytes, and gives the empty attribute.
func taskAttr[T any](task T) slog.Attr {
	if valuer, ok := any(task).(slog.LogValuer); ok {
		return slog.Any("task", valuer)
	}
	return slog.Attr{}
}

// Guard calls the function of the spec that is known as what. A panic in it is logged,
// unless the pool is to crash.
func (l *Life) Guard(what string, call func()) {
	if !l.spec.Crash {
		defer l.report.Recover(what)
	}
	call()
}

// Try is Guard, and logs the function's error too.
func (l *Life) Try(what string, call func() error) {
	l.Guard(what, func() {
		if err := call(); err != nil {
			l.report.Failed(what, err)
		}
	})
}
