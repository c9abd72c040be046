package poolimpl

import (
	"context"
	"log/slog"
	"sync/atomic"
)

// insiders counts the blocked submitters that carry the context of one of the pool's own tasks.
type insiders struct {
	count  int // the pool's lock guards it
	warned atomic.Bool
}

// watchInsider follows a submitter's blocking, once the lock is free. If ctx is from the pool itself,
// it calls mark under the lock. That reports whether the submitter is still blocked, and then
// sees to it that the count falls when it no longer is.
func (l *Lifecycle) watchInsider(ctx context.Context, mark func() bool) {
	if ctx == context.Background() || l.insiders.warned.Load() || ctx.Value(ownerKey{}) != &l.Root {
		return
	}
	l.Lock()
	if mark() {
		l.insiders.count++
	}
	blocked := l.insiders.count
	stuck := blocked >= max(l.Max, l.Workers())
	l.Unlock()
	if stuck && !l.insiders.warned.Swap(true) {
		l.report.log(slog.LevelWarn, "likely deadlock: every worker's task is waiting for room in its own pool; "+
			"submit from a task with TryExecute or TrySubmit, give the queue an unbounded capacity, or use a fork/join pool",
			slog.Int("blocked", blocked))
	}
}

// insiderLeft notes that a submitter which watchInsider has marked is no longer blocked. It runs under the lock.
func (l *Lifecycle) insiderLeft() { l.insiders.count-- }
