package workerstate

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// A worker whose start has failed waits before it tries again. The delay doubles with each failure.
const (
	firstStartDelay   = 10 * time.Millisecond
	longestStartDelay = 10 * time.Second
)

// Tracker counts the states of a pool that has workers.start. The pool's lock guards it.
type Tracker struct {
	life *poolimpl.Lifecycle

	firstTries int            // workers that have yet to finish their first try at workers.start
	trying     int            // workers that are inside workers.start
	started    int            // workers that have a state, and are not leaving
	waiting    int            // those of them whose tasks wait for the pool, and so can take no other
	open       int            // states, from the call of workers.start to the return of workers.stop
	changed    poolimpl.Event // fires when any of these counts changes
	// reconsider wakes the workers that wait out the delay after a failed start. It is fired only
	// when they may have something else to do, or each failure would wake all the others.
	reconsider poolimpl.Event
}

// Init makes s the StartTracker of a pool.
func (s *Tracker) Init(life *poolimpl.Lifecycle) {
	s.life = life
	life.TrackStarts(s)
}

// WorkerAdded implements poolimpl.StartTracker.
func (s *Tracker) WorkerAdded(w *poolimpl.Worker) {
	w.Untried = true
	s.firstTries++
}

// WorkerExited implements poolimpl.StartTracker.
func (s *Tracker) WorkerExited(w *poolimpl.Worker) { s.closeState(w) }

// StartFirst is a new goroutine's first step. It leaves the start until a task needs it if the
// states of workers that are leaving fill the pool, or if w has a task to conclude.
func (s *Tracker) StartFirst(w *poolimpl.Worker, start func() error) {
	if w.WasReplaced() {
		return
	}
	s.life.Lock()
	if s.open < s.life.Max || (s.needsStart() && s.mayOpen()) {
		s.tryAndUnlock(w, start)
	} else {
		s.endTry(w)
		s.life.WakeAndUnlock()
	}
}

// MustLeaveTasks reports whether w must leave the tasks to workers that have started, or may be about to.
// It runs under the lock.
func (s *Tracker) MustLeaveTasks(w *poolimpl.Worker) bool {
	return !w.Started && s.hasOtherTaker()
}

// hasOtherTaker reports whether a worker with a state may yet take a task that is ready.
func (s *Tracker) hasOtherTaker() bool { return s.started > s.waiting || s.firstTries > 0 }

// WorkerWaits implements poolimpl.StartTracker.
func (s *Tracker) WorkerWaits(begins bool) {
	if begins {
		s.waiting++
		s.noteChange()
	} else {
		s.waiting--
	}
}

// StartAgain is called, under the lock, by a worker that has no state and finds a task waiting. If no other
// worker will take the task, it releases the lock to wait or to try a start, takes it again, and reports true.
func (s *Tracker) StartAgain(w *poolimpl.Worker, start func() error) bool {
	if !s.needsStart() {
		s.life.WakeWorkerWithState()
		return false
	}
	s.life.WakeWorker() // since another may be able to start sooner
	if wait := time.Until(w.NextTry); wait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		_ = s.reconsider.WaitAndUnlock(ctx, &s.life.Mutex, false) // either way it looks again
		cancel()
	} else if s.mayOpen() {
		s.tryAndUnlock(w, start)
	} else {
		s.waitForChangeAndUnlock()
	}
	s.life.Lock()
	return true
}

// Start calls start for a worker that has a task and no state. If that fails, the task fails with its error.
func (s *Tracker) Start(w *poolimpl.Worker, start func() error) error {
	if w.IsCaller() {
		err := start() // for a submitter, whose state is not one of the workers'
		w.Started = err == nil
		return err
	}
	s.life.Lock()
	for !s.mayOpen() {
		s.waitForChangeAndUnlock()
		s.life.Lock()
	}
	return s.openAndUnlock(w, start)
}

func (s *Tracker) waitForChangeAndUnlock() {
	_ = s.changed.WaitAndUnlock(context.Background(), &s.life.Mutex, false) // this context never ends
}

// needsStart reports whether a task would wait without one more state.
func (s *Tracker) needsStart() bool {
	if s.life.Active > s.started+s.trying {
		return true
	}
	// A start that is under way may be slow or fail, so while there is room another is tried beside it.
	return s.open < s.life.Max && s.life.Active > s.started
}

// mayOpen reports whether one more state may be opened. There are never more than twice as many as
// there may be workers, however slowly they stop. Tasks that were
// promised a worker before Max was lowered still get one.
func (s *Tracker) mayOpen() bool {
	most := max(s.life.Max, s.life.Active)
	return s.open-most < most // 2*most could overflow
}

// tryAndUnlock opens a state that no task depends on, so a failure is only logged.
func (s *Tracker) tryAndUnlock(w *poolimpl.Worker, start func() error) {
	s.life.CallAndLog("workers.start", func() error { return s.openAndUnlock(w, start) })
}

// openAndUnlock calls start without the lock, and keeps the counts right even if that does not return.
func (s *Tracker) openAndUnlock(w *poolimpl.Worker, start func() error) error {
	s.open++
	s.trying++
	s.life.WakeAndUnlock()
	defer func() {
		s.life.Lock()
		defer s.life.WakeAndUnlock()
		s.trying--
		if w.Started {
			s.started++
			w.Open = true
			w.Delay = 0
		} else {
			s.open--
			w.Delay = min(max(2*w.Delay, firstStartDelay), longestStartDelay)
		}
		w.NextTry = time.Now().Add(w.Delay)
		s.endTry(w)
	}()
	err := start()
	w.Started = err == nil
	return err
}

// endTry records that w has finished a try at workers.start, or has put it off.
func (s *Tracker) endTry(w *poolimpl.Worker) {
	if w.Untried {
		w.Untried = false
		s.firstTries--
	}
	s.noteChange()
}

// noteChange wakes the workers that a change of the counts may concern.
func (s *Tracker) noteChange() {
	s.changed.Fire()
	if !s.hasOtherTaker() {
		s.reconsider.Fire() // with no state to be had, they take the tasks and fail them
	}
}

// WakeAll wakes every worker that is waiting to start.
func (s *Tracker) WakeAll() {
	s.changed.Fire()
	s.reconsider.Fire()
}

// retireState records that w takes no more tasks with its state. The state stays open until w exits.
func (s *Tracker) retireState(w *poolimpl.Worker) {
	if !w.Open {
		return
	}
	s.life.Lock()
	defer s.life.WakeAndUnlock()
	s.clearStarted(w)
	s.noteChange()
}

// closeState records that the state of w is gone.
func (s *Tracker) closeState(w *poolimpl.Worker) {
	if !w.Open {
		return
	}
	s.life.Lock()
	defer s.life.WakeAndUnlock()
	s.clearStarted(w)
	w.Open = false
	s.open--
	s.noteChange()
}

func (s *Tracker) clearStarted(w *poolimpl.Worker) {
	if w.Started {
		w.Started = false
		s.started--
	}
}

// LogUnusedStart logs the error of workers.start, if there was one, when the task that would have
// failed with it has been skipped.
func (s *Tracker) LogUnusedStart(err error) {
	if err != nil {
		s.life.Reporter().Failed("workers.start", err)
	}
}
