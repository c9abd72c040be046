package poolimpl

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// In a saturated pool nearly every call waits, and finding out who made each would add a fifth to the
// cost of a small task. So after a run of outsiders, a call waits unidentified. If it is from inside
// after all, it merely keeps its place for the time being. A timer wakes such calls to identify
// themselves when the pool has stopped finishing tasks, or when they have waited long.

const (
	// outsidersInARow is how many callers must have been outsiders before the next may wait unidentified.
	outsidersInARow = 64
	// progressInterval is how often the timer looks whether the pool has finished a task.
	progressInterval = time.Millisecond
	// checksPerReview is how many of those checks pass between two reviews of all the calls. A call
	// that waits through two reviews is woken, since other tasks may go on finishing for ever.
	checksPerReview = 50
	// wakesPerStall bounds how many calls the first check without progress wakes, and doubles with each
	// further one. A worker may merely have lacked a processor, and a crowd of calls would delay it more.
	wakesPerStall = 64
)

// unidentifiedCalls has the calls that wait without having found out who made them.
type unidentifiedCalls struct {
	outsiders atomic.Int32 // how many callers in a row were outsiders, up to outsidersInARow
	spare     sync.Pool    // of *signalledWait; for each pool, since a channel must not leave its synctest bubble

	// The pool's lock guards the rest.
	waits    []*unidentifiedWait // all that are in use, and some that no longer are
	timer    *time.Timer         // set while waits is not empty
	finished uint64              // how many tasks the pool had finished at the last check
	checks   int
	wakes    int // how many calls the next check without progress may wake
}

// unidentifiedWait serves one call after another. It stays listed between them, so that a steady
// stream of calls does not take the pool's lock for it.
type unidentifiedWait struct {
	state  atomic.Int32
	listed atomic.Bool // written under the pool's lock
	wake   func()      // must not block; called at most once between begin and end
}

// These are the states of an unidentifiedWait.
const (
	waitUnused int32 = iota
	waitBegun
	waitReviewed
	waitWoken
)

func (u *unidentifiedCalls) countCaller(inside bool) {
	if inside {
		u.outsiders.Store(0)
	} else if u.outsiders.Load() < outsidersInARow {
		u.outsiders.Add(1)
	}
}

// expectsOutsider reports whether a call with ctx may wait unidentified. The lock must be free.
func (l *Lifecycle) expectsOutsider(ctx context.Context) bool {
	return l.unidentified.outsiders.Load() >= outsidersInARow && !l.Root.IsAncestorOf(ctx)
}

// begin precedes a wait, and end must follow it. The lock must be free.
func (w *unidentifiedWait) begin(l *Lifecycle) {
	w.state.Store(waitBegun)
	if !w.listed.Load() {
		l.listWait(w)
	}
}

// end reports whether wake has been called, or is about to be.
func (w *unidentifiedWait) end() (woken bool) { return w.state.Swap(waitUnused) == waitWoken }

func (l *Lifecycle) listWait(w *unidentifiedWait) {
	l.Lock()
	defer l.Unlock()
	u := &l.unidentified
	// Without a worker's goroutine, the call cannot be from inside. So a terminated pool sets no timer.
	if w.listed.Load() || l.goroutines == 0 {
		return
	}
	w.listed.Store(true)
	u.waits = append(u.waits, w)
	if len(u.waits) == 1 {
		u.finished = l.Completed
		u.wakes = wakesPerStall
		u.timer = time.AfterFunc(progressInterval, l.checkProgress)
	}
}

// checkProgress runs when the timer fires.
func (l *Lifecycle) checkProgress() {
	l.Lock()
	defer l.Unlock()
	u := &l.unidentified
	u.checks++
	if l.Completed == u.finished {
		u.outsiders.Store(0) // Where tasks take this long, identifying each call costs less than the timer.
		u.review(u.wakes)
		u.wakes = min(2*u.wakes, max(len(u.waits), wakesPerStall))
	} else {
		u.finished = l.Completed
		u.wakes = wakesPerStall
		if u.checks%checksPerReview == 0 {
			u.review(0)
		}
	}
	if len(u.waits) > 0 {
		u.timer.Reset(progressInterval)
	}
}

// review wakes the calls that an earlier review has seen, and up to wakes others. It forgets the
// waits that are not in use.
func (u *unidentifiedCalls) review(wakes int) {
	u.waits = slices.DeleteFunc(u.waits, func(w *unidentifiedWait) bool {
		// A call sets the state and then reads this flag, so one of the two sides sees the other.
		w.listed.Store(false)
		state := w.state.Load()
		if state == waitUnused || state == waitWoken {
			return true
		}
		w.listed.Store(true)
		if state == waitBegun && wakes <= 0 {
			w.state.CompareAndSwap(state, waitReviewed)
		} else if w.state.CompareAndSwap(state, waitWoken) {
			wakes--
			w.wake()
		}
		return false
	})
}

// forgetAll stops the timer, once the pool has no worker from which a call could come. It runs under the lock.
func (u *unidentifiedCalls) forgetAll() {
	if len(u.waits) == 0 {
		return
	}
	u.timer.Stop()
	for _, w := range u.waits {
		w.listed.Store(false)
	}
	u.waits = nil
}

// signalledWait is an unidentifiedWait that wakes its call through a channel.
type signalledWait struct {
	unidentifiedWait
	woken chan struct{}
}

// awaitUnidentified waits until done is closed, ctx ends, or the call has to identify itself.
func (l *Lifecycle) awaitUnidentified(ctx context.Context, done <-chan struct{}) {
	w, ok := l.unidentified.spare.Get().(*signalledWait)
	if !ok {
		w = &signalledWait{woken: make(chan struct{}, 1)}
		w.wake = func() { w.woken <- struct{}{} }
	}
	w.begin(l)
	select {
	case <-done:
	case <-ctx.Done():
	case <-w.woken:
	}
	if woken := w.end(); !woken { // Otherwise a signal may be left in the channel.
		l.unidentified.spare.Put(w)
	}
}
