package priorityqueue

import (
	"log/slog"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Ordered is a priority that has no order but that of its own method.
type Ordered[K any] interface{ Compare(K) int }

// CheckPriority compares a priority with itself, and returns a panic in that as an error. So a
// priority that cannot be compared at all is refused, and never spoils the order of the others.
func CheckPriority[K Ordered[K]](priority K) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = poolimpl.NewPanicError(value)
		}
	}()
	priority.Compare(priority)
	return nil
}

// Compare orders two priorities. It runs under the pool's lock and in the middle of a change to
// the queue, which a panic must not cut short. A panic therefore counts as a tie, and is logged.
func Compare[K Ordered[K]](panics *PanicLog, a, b K) int {
	defer func() {
		if value := recover(); value != nil {
			panics.note(value)
		}
	}()
	return a.Compare(b)
}

// PanicLog has the panics in Compare that have yet to be logged. One change of the queue may
// meet many, so they share one log entry. The pool's lock guards it.
type PanicLog struct {
	life  *poolimpl.Lifecycle
	first error
	count int
}

// NewPanicLog returns the PanicLog of a pool.
func NewPanicLog(life *poolimpl.Lifecycle) *PanicLog { return &PanicLog{life: life} }

func (p *PanicLog) note(value any) {
	p.count++
	if p.count > 1 {
		return
	}
	p.first = poolimpl.NewPanicError(value)
	// The logger is the user's, so it must not run under the lock.
	p.life.InBackground(1, func(int) { p.write() })
}

func (p *PanicLog) write() {
	p.life.Lock()
	first, count := p.first, p.count
	p.first = nil
	p.count = 0
	p.life.Unlock()
	p.life.Reporter().FailedWith("the priority's Compare", first, slog.Int("ties", count))
}
