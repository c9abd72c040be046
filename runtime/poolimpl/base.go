package poolimpl

import (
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

// basePadding makes the lock start a cache line, so that all the fields which each task writes share
// that line.
const basePadding = (cacheLine - unpaddedLockOffset%cacheLine) % cacheLine

const (
	cacheLine          = 64
	unpaddedLockOffset = unsafe.Sizeof(disposal[int]{}) + unsafe.Offsetof(Lifecycle{}.Mutex)
)

// Lifecycle is the part of a Base that knows nothing of the type of a task.
type Lifecycle struct {
	// These are from Callbacks and FlowCallbacks, and may be nil.
	onConfigure, onShutdown, onTerminated func()
	hasDueTasks                           func() bool
	shareRate                             func() integration.RateShare
	joinsRuns                             bool
	hasErrorHook                          bool

	// drainCalled is set by the first Drain, before that stops the pool.
	drainCalled atomic.Bool

	// Root cancels the contexts of all tasks when the pool stops.
	Root Root

	// These do not change once the constructor has returned.
	spec           *Spec
	report         *Reporter
	losses         *losses
	ctl            *atomic.Uint64 // the run state and the number of workers; written under the lock
	blocked        BlockedSubmitters
	balance        func() // see Balance
	wakeThenUnlock func() // see WakeAndUnlock
	workerSet      WorkerSet
	describers     []func(*pools.Stats) // see OnStats
	batcher        Batcher              // nil unless the handler takes batches

	// The embedded Mutex, further down, guards the rest.
	parked IdleWorkers // unused in a fork/join pool, which has its own
	// terminationHolds counts what termination waits for: each worker's goroutine, and each other
	// goroutine that is disposing of a task.
	terminationHolds int
	// activeOffWorkers counts the goroutines, other than workers, that are running or finishing tasks.
	// WaitIdle waits for them too.
	activeOffWorkers int
	// goroutines counts the workers' goroutines, including dismissed ones that have yet to end.
	goroutines             int
	callerRuns             uint64      // tasks that their submitters have run
	missed                 uint64      // slots that periodic tasks have skipped
	snapshot               pools.Stats // saves Stats an allocation
	largest                int         // the most workers that there have been
	becameIdle, terminated Event
	// closing says that Close began the shutdown, and that the pool still accepts its own tasks. Shutdown,
	// ShutdownNow or running out of work clears it.
	closing bool
	// These fire when the pool begins to refuse outsiders, and its own tasks too.
	refusesOutsiders, refusesAll Event
	workersByNumber              map[uintptr]*Worker // those that have a goroutine
	unidentified                 unidentifiedCalls
	starts                       StartTracker // nil unless the spec has workers.start
	// shutdownStep does the next piece of a Shutdown's work on the queue. It is nil when none is left.
	shutdownStep func() (more bool)
	handedBack   int // tasks that ShutdownNow has taken from the queue
	// handBackStarted says that a ShutdownNow has begun to empty the queue, so that no other may.
	handBackStarted bool

	loans         loans
	adaptiveLimit int // 0 unless the pool adapts its size

	Limits
	lent                      int // active tasks that have lent their places
	Active                    int // tasks that are running, or are promised a worker
	Failed, Dropped, Rejected uint64

	// Keep these three last. Every task writes them, and the pool's queue comes right after Base in
	// memory, so they share a cache line with it.
	Mutex
	Completed uint64
	Queued    int
}

// BlockedSubmitters is a pool's blocked submitters.
type BlockedSubmitters interface {
	Len() int
	Answer(error)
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

// State returns the run state. It needs no lock.
func (l *Lifecycle) State() pools.State { return pools.State(l.ctl.Load() >> StateShift) }

// HasStopped reports whether ShutdownNow has been called, or the pool is past that state. It needs no
// lock.
func (l *Lifecycle) HasStopped() bool { return l.State() >= pools.Stop }

// Workers returns the number of workers. It needs no lock.
func (l *Lifecycle) Workers() int { return int(l.ctl.Load() & WorkersMask) }

// advance moves the state forward, never back.
func (l *Lifecycle) advance(to pools.State) {
	if from := l.State(); from < to {
		l.ctl.Add(uint64(to-from) << StateShift)
	}
}

// Configure applies all of opts or, if it returns an error, none.
func (l *Lifecycle) Configure(opts []pools.Option) error {
	l.Lock()
	defer l.wakeThenUnlock()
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
	defer l.wakeThenUnlock()
	if l.State() != pools.Running {
		return 0
	}
	return l.workerSet.StartCore()
}

// disposal is the part of a Base that depends on the type of a task. It serves to get rid of the tasks
// that no worker will run.
type disposal[T any] struct {
	// These are from Callbacks, and may be nil.
	handBack                func(take func(Job[T]))
	queueLen                func() int
	sweepQueue, shrinkQueue func()
	onDrop                  func(T, error)

	interrupted []T // for Drain; the lock guards it
}
