package poolimpl

import (
	"context"
	"time"
)

// A worker whose start has failed waits this long before it tries again.
const firstStartDelay, longestStartDelay = 10 * time.Millisecond, 10 * time.Second

// starts counts the states of a pool that has workers.start. The pool's lock guards it.
type starts struct {
	expected   bool
	firstTries int // workers that have yet to finish theirs
	trying     int
	started    int   // workers that have a state, and are not leaving
	open       int   // states, from the call of workers.start to the return of workers.stop
	changed    Event // any of the above has
	// reconsider wakes the workers that wait out the delay after a failed start. It is fired only
	// when they may have something else to do, or each failure would wake all the others.
	reconsider Event
}

// start is a worker's side of that.
type start struct {
	untried, started, open bool
	delay                  time.Duration
	nextTry                time.Time
}

// ExpectStarts is for a pool with workers.start. Each new worker then gets its goroutine at once,
// so that slow starts overlap.
func (l *Life) ExpectStarts() { l.starts.expected = true }

// Started reports whether workers.start has succeeded for the present goroutine of w.
func (w *Worker) Started() bool { return w.started }

// StartFirst is a new goroutine's first step. It leaves the start until a task needs it if the
// states of workers that are leaving fill the pool, or if w has a task to conclude.
func (l *Life) StartFirst(w *Worker, start func() error) {
	if w.replaced {
		return
	}
	l.Lock()
	if l.starts.open < l.Max || l.needsStart() && l.mayOpen() {
		l.tryAndUnlock(w, start)
	} else {
		l.tried(w)
		l.unlock()
	}
}

// Unfit reports whether w must leave the tasks to workers that have started, or may be about to.
// It runs under the lock.
func (l *Life) Unfit(w *Worker) bool {
	return !w.started && (l.starts.started > 0 || l.starts.firstTries > 0)
}

// StartAgain is for an unfit worker that finds a task waiting. If no other will take that, it
// releases the lock to wait or to try, takes it again, and reports true.
func (l *Life) StartAgain(w *Worker, start func() error) bool {
	if !l.needsStart() {
		l.parked.wakeFit()
		return false
	}
	l.Wake() // since another may be able to start sooner
	if wait := time.Until(w.nextTry); wait > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		_ = l.starts.reconsider.WaitAndUnlock(ctx, &l.Mutex, false) // either way it looks again
		cancel()
	} else if l.mayOpen() {
		l.tryAndUnlock(w, start)
	} else {
		_ = l.starts.changed.WaitAndUnlock(context.Background(), &l.Mutex, false)
	}
	l.Lock()
	return true
}

// Start is for a worker that has a task and no state. The outcome is that task's.
func (l *Life) Start(w *Worker, start func() error) error {
	if !w.served {
		err := start() // for a submitter, whose state is not one of the workers'
		w.started = err == nil
		return err
	}
	for l.Lock(); !l.mayOpen(); l.Lock() {
		_ = l.starts.changed.WaitAndUnlock(context.Background(), &l.Mutex, false)
	}
	return l.openAndUnlock(w, start)
}

// needsStart reports whether a task would wait without one more state.
func (l *Life) needsStart() bool {
	s := &l.starts
	return l.Active > s.started+s.trying || s.open < l.Max && l.Active > s.started
}

// mayOpen keeps the states to twice the most workers, however slowly they stop. Tasks that were
// promised a worker before Max was lowered still get one.
func (l *Life) mayOpen() bool {
	most := max(l.Max, l.Active)
	return l.starts.open-most < most
}

func (l *Life) tryAndUnlock(w *Worker, start func() error) {
	l.Try("workers.start", func() error { return l.openAndUnlock(w, start) })
}

func (l *Life) openAndUnlock(w *Worker, start func() error) error {
	s := &l.starts
	s.open++
	s.trying++
	l.unlock()
	defer func() {
		l.Lock()
		defer l.unlock()
		s.trying--
		if w.started {
			s.started++
			w.open, w.delay = true, 0
		} else {
			s.open--
			w.delay = min(max(2*w.delay, firstStartDelay), longestStartDelay)
		}
		w.nextTry = time.Now().Add(w.delay)
		l.tried(w)
	}()
	err := start()
	w.started = err == nil
	return err
}

func (l *Life) tried(w *Worker) {
	if w.untried {
		w.untried = false
		l.starts.firstTries--
	}
	l.starts.noteChange()
}

// noteChange wakes the workers that a change of the counts may concern.
func (s *starts) noteChange() {
	s.changed.Fire()
	if s.started == 0 && s.firstTries == 0 {
		s.reconsider.Fire() // with no state anywhere, they take the tasks and fail them
	}
}

// wakeAll wakes every worker that is waiting to start.
func (s *starts) wakeAll() {
	s.changed.Fire()
	s.reconsider.Fire()
}

// unstart notes that w will take no more tasks with its state, and if closed that this is gone.
func (l *Life) unstart(w *Worker, closed bool) {
	if !w.open {
		return
	}
	l.Lock()
	defer l.unlock()
	if w.started {
		w.started = false
		l.starts.started--
	}
	if closed {
		w.open = false
		l.starts.open--
	}
	l.starts.noteChange()
}
