package poolimpl

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Worker is the runtime's side of a worker, which outlives a goroutine that runtime.Goexit ends.
type Worker struct {
	parking   list.Node[parking] // its place among the IdleWorkers
	labelPace labelPace
	isWorker  bool // false for a submitter that runs its own task
	dismissed bool // its goroutine is meant to end
	replaced  bool // runtime.Goexit has ended one of its goroutines
	StartState

	// Busy says that the worker has a job that is not yet counted as finished.
	Busy bool
	// Promises returns the futures of the task or batch that the worker has. It runs under the lock.
	Promises func() []*Promise
	// HoldsKeyOf reports whether the task of a future is queued, and needs a key that the worker's own
	// task has to itself. It runs under the lock, and is nil in a pool without keys.
	HoldsKeyOf func(future Canceler) bool
	// Places is nil unless the pool counts places in a way of its own.
	Places PlaceCounter

	number uintptr // see worker_number.go
	loan   *loan   // set while its task waits for the pool; the lock guards it
}

// lastWorkerNumber is shared by all pools, so that none mistakes another's worker for its own.
var lastWorkerNumber atomic.Uintptr

func (w *Worker) hasPlace() bool {
	if w.Places != nil {
		return w.Places.HasPlace()
	}
	return w.Busy
}

func (w *Worker) runs(task AwaitedTask) bool { return slices.Contains(w.Promises(), task.Promise) }

// blocks reports whether task cannot end before the worker's own does. It runs under the lock.
func (w *Worker) blocks(task AwaitedTask) bool {
	return w.runs(task) || (w.Busy && w.HoldsKeyOf != nil && w.HoldsKeyOf(task.Future))
}

// StartState is a worker's side of workers.start. Only the pool's StartTracker sets it.
type StartState struct {
	Untried bool          // it has yet to finish its first try
	Started bool          // workers.start has succeeded for its present goroutine
	Open    bool          // it has a state that workers.stop has yet to finish with
	Delay   time.Duration // between its latest failure and NextTry
	NextTry time.Time
}

// StartTracker counts the states of a pool that has workers.start.
type StartTracker interface {
	// WorkerAdded precedes a worker's first goroutine. It runs under the lock.
	WorkerAdded(*Worker)
	// WorkerExited follows the end of a goroutine. It runs without the lock.
	WorkerExited(*Worker)
	// WorkerWaits notes that a worker with a state begins or ends a wait for its own pool. It runs under the lock.
	WorkerWaits(begins bool)
	// WakeAll wakes every worker that is waiting to start. It runs under the lock.
	WakeAll()
}

// TrackStarts registers the tracker of a pool that has workers.start. Each new worker then gets its
// goroutine at once, so that slow starts overlap.
func (l *Lifecycle) TrackStarts(tracker StartTracker) { l.starts = tracker }

// IsCaller reports whether w stands for a submitter that runs its own task.
func (w *Worker) IsCaller() bool { return !w.isWorker }

// WasReplaced reports whether runtime.Goexit has ended a goroutine of w.
func (w *Worker) WasReplaced() bool { return w.replaced }

// NoteDismissal lets the goroutine of w end without another taking over.
func (w *Worker) NoteDismissal() { w.dismissed = true }

// StartWorker calls work on a new goroutine, which termination waits for. It runs under the lock.
func (l *Lifecycle) StartWorker(w *Worker, work func()) {
	l.terminationHolds++
	l.goroutines++
	w.isWorker = true
	w.number = lastWorkerNumber.Add(1)
	if l.workersByNumber == nil {
		l.workersByNumber = map[uintptr]*Worker{}
	}
	l.workersByNumber[w.number] = w
	if l.starts != nil {
		l.starts.WorkerAdded(w)
	}
	go l.runWorker(w, work)
}

// runWorker is the body of a worker's goroutine.
func (l *Lifecycle) runWorker(w *Worker, work func()) {
	l.report.SetProfileLabel()
	defer l.finishGoroutine(w, work)
	runNumbered(w.number, work)
}

// finishGoroutine ends a worker's goroutine. Unless the worker was dismissed, the cause is
// runtime.Goexit, and a new goroutine takes over where this one stopped.
func (l *Lifecycle) finishGoroutine(w *Worker, work func()) {
	if l.spec.Crash {
		Repanic(recover())
	}
	if l.starts != nil {
		l.starts.WorkerExited(w)
	}
	if w.dismissed {
		l.forgetWorker(w)
		l.ReleaseHold()
	} else {
		w.replaced = true
		go l.runWorker(w, work)
	}
}

// forgetWorker takes a worker whose last goroutine is ending out of the counts. It takes the lock itself.
func (l *Lifecycle) forgetWorker(w *Worker) {
	l.Lock()
	defer l.Unlock()
	delete(l.workersByNumber, w.number)
	l.goroutines--
	if l.goroutines == 0 {
		l.workersByNumber = nil // A map never shrinks.
		l.unidentified.forgetAll()
	}
}

// WorkerSet is a pool's workers. Its methods run under the lock.
type WorkerSet interface {
	// StartCore starts the missing core workers, and returns how many that was.
	StartCore() int
	// ApplyLimits follows a change of the pool's limits.
	ApplyLimits()
	// DismissAll dismisses the idle workers of a pool that will get no more tasks.
	DismissAll()
	// PlacesInUse returns how many of the Max places are taken.
	PlacesInUse() int
	// HasPendingWork reports whether WaitIdle has to wait, though no task is Active.
	HasPendingWork() bool
	// Describe fills in the fields of a snapshot that only the workers know.
	Describe(*pools.Stats)
}
