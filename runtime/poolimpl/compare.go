package poolimpl

import "log/slog"

// Ordered is a priority that has no order but that of its own method.
type Ordered[K any] interface{ Compare(K) int }

// CheckPriority compares a priority with itself, and returns a panic in that as an error. So a
// priority that cannot be compared at all is refused, and never spoils the order of the others.
func CheckPriority[K Ordered[K]](priority K) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Panicked(value)
		}
	}()
	priority.Compare(priority)
	return nil
}

// Compare orders two priorities. It runs under the pool's lock and in the middle of a change to
// the queue, which a panic must not cut short. A panic therefore counts as a tie, and is logged.
func Compare[K Ordered[K]](l *Life, a, b K) int {
	defer func() {
		if value := recover(); value != nil {
			l.notePanicInCompare(value)
		}
	}()
	return a.Compare(b)
}

// comparePanics is the panics in Compare that have yet to be logged. One change of the queue may
// meet many, so they share a line. The pool's lock guards it.
type comparePanics struct {
	first error
	count int
}

func (l *Life) notePanicInCompare(value any) {
	l.comparePanics.count++
	if l.comparePanics.count > 1 {
		return
	}
	l.comparePanics.first = Panicked(value)
	// The logger is the user's, so it must not run under the lock.
	l.holds++
	go l.inBackground(0, 1, func(int) { l.logPanicsInCompare() }, nil)
}

func (l *Life) logPanicsInCompare() {
	l.Lock()
	panics := l.comparePanics
	l.comparePanics = comparePanics{}
	l.Unlock()
	l.report.failed("the priority's Compare", panics.first, slog.Int("ties", panics.count))
}
