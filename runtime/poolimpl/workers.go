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
	isWorker  bool // it is no submitter that runs its own task
	dismissed bool
	replaced  bool // runtime.Goexit has ended a goroutine of its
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

// TrackStarts is for a pool with workers.start. Each new worker then gets its goroutine at once,
// so that slow starts overlap.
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

// idlers is the staff of every pool but a fork/join one.
type idlers struct {
	life   *Lifecycle
	parked IdleWorkers
}

// InitWorkers gives the pool workers that sleep until they are handed a task. spawn calls StartWorker for
// a new one. unlock releases the lock, having called WakeWorker if a task is waiting for a worker.
func (l *Lifecycle) InitWorkers(spawn, unlock func()) {
	l.life, l.workerSet, l.unlock = l, &l.idlers, unlock
	l.parked.Init(l.spec, l.Limits, spawn, l.expire)
}

// AddWorker adds a worker. Like the methods below, it runs under the lock.
func (s *idlers) AddWorker() {
	s.life.ctl.Add(1)
	s.life.largest = s.parked.AddWorker()
	if s.life.starts != nil {
		s.parked.SpawnAll()
	}
}

// WakeWorker sees to it that a worker is on its way, if any is idle.
func (s *idlers) WakeWorker() { s.parked.Wake() }

// WakeStartedWorker is WakeWorker, unless no idle worker has the state to take a task.
func (s *idlers) WakeStartedWorker() { s.parked.wakeIfStarted() }

// WorkerStarted notes that a new worker has taken the lock for the first time.
func (s *idlers) WorkerStarted() {
	if s.life.starts == nil { // or else it was not Wake that sent it
		s.parked.WorkerAwake()
	}
}

// Park releases the lock, and returns the channel on which w hears whether it is to stay, for Unpark.
// The worker's loop receives it, since every return that follows a sleep is mispredicted.
func (s *idlers) Park(w *Worker) <-chan bool {
	if w.Started {
		// No task waits, so those that back off are to park too, and be the first to expire.
		s.life.starts.WakeAll()
	}
	w.parking.Value.lacksState = s.life.starts != nil && !w.Started
	w.labelPace.skips, w.labelPace.tasks = 0, 0
	stay := s.parked.AddParked(w)
	s.life.Unlock()
	return stay
}

// Unpark returns stay, and takes the lock again only if that holds.
func (s *idlers) Unpark(w *Worker, stay bool) bool {
	if w.dismissed = !stay; stay {
		s.life.Lock()
		s.parked.WorkerAwake()
	}
	return stay
}

// KeepLastWorker says whether the last worker has to stay, however long it idles.
func (s *idlers) KeepLastWorker(needed bool) { s.parked.KeepLastWorker(needed) }

// DismissSurplus dismisses the idle workers beyond the maximum.
func (s *idlers) DismissSurplus() { s.dismiss(s.life.Max) }

func (s *idlers) dismiss(keep int) {
	for l := s.life; l.Workers() > max(keep, l.Active); {
		l.ctl.Add(^uint64(0))
		s.parked.Dismiss()
		if l.starts != nil {
			l.starts.WakeAll() // since a worker that waits to start is not parked
		}
	}
}

// expire dismisses the workers that have idled for the whole keep-alive.
func (s *idlers) expire() {
	l := s.life
	l.Lock()
	defer l.unlock()
	// No more than Max are leaving at a time, so that a slow workers.stop delays no start.
	leaving := max(l.goroutines-l.Workers(), 0)
	l.ctl.Add(-uint64(s.parked.Expire(max(l.Active, l.Workers()-(l.Max-leaving)))))
}

func (s *idlers) StartCore() (started int) {
	for ; s.life.Workers() < s.life.Core; started++ {
		s.AddWorker()
	}
	s.parked.SpawnAll()
	return started
}

func (s *idlers) ApplyLimits()          { s.parked.Configure(s.life.Limits) }
func (s *idlers) DismissAll()           { s.dismiss(0) }
func (s *idlers) HasPendingWork() bool  { return false }
func (s *idlers) Describe(*pools.Stats) {}
