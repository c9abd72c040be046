package poolimpl

import (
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
	if l.starts != nil {
		l.starts.WorkerAdded(w)
	}
	go l.runWorker(w, work)
}

// runWorker is the body of a worker's goroutine.
func (l *Lifecycle) runWorker(w *Worker, work func()) {
	l.report.SetProfileLabel()
	defer l.finishGoroutine(w, work)
	work()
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
		l.Lock()
		l.goroutines--
		l.Unlock()
		l.ReleaseHold()
	} else {
		w.replaced = true
		go l.runWorker(w, work)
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
	// HasPendingWork reports whether WaitIdle has to wait, though no task is Active.
	HasPendingWork() bool
	// Describe fills in the fields of a snapshot that only the workers know.
	Describe(*pools.Stats)
}
