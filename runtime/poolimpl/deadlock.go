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

// watchInsider logs a warning if every worker is blocked in submitting to its own pool. A submitter
// calls it once it is in the line and the lock is free. If ctx is that of one of the pool's tasks, it
// calls mark under the lock. If mark reports that the submitter is still blocked, insiderLeft must
// be called when it leaves the line.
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
