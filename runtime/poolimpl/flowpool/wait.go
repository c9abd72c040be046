package flowpool

import (
	"context"
	"log/slog"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/instant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Pause keeps tasks from being given a worker, unless the pool has been shut down.
func (f *Dispatcher[T, K, R]) Pause() {
	f.change(func() { f.queue.Pause(f.base.State() == pools.Running) })
}

// Resume undoes Pause.
func (f *Dispatcher[T, K, R]) Resume() { f.change(func() { f.queue.Pause(false) }) }

// AwaitPause waits until no task is active, or ctx ends.
func (f *Dispatcher[T, K, R]) AwaitPause(ctx context.Context) error {
	return f.base.WaitFromOutside(ctx, &f.noneActive, func() bool { return f.base.Active == 0 }, nil)
}

// PauseKey keeps the tasks of a key from being given a worker for d, unless an earlier pause lasts longer.
func (f *Dispatcher[T, K, R]) PauseKey(key K, d time.Duration) {
	if d > 0 {
		f.change(func() { f.queue.PauseKey(key, instant.Later(f.clock.Now(), d)) })
	}
}

// ResumeKey ends the pause of a key and its back-offs, with those that its present runs may lead to.
// It also closes the key's breaker.
func (f *Dispatcher[T, K, R]) ResumeKey(key K) {
	var change flowqueue.BreakerChange
	f.change(func() { change.Closed = f.queue.ResumeKey(key) })
	if change.Closed {
		f.logBreaker(change, nil, slog.Any("key", key))
	}
}

// WaitIdle waits until no task is active or queued, but for those not yet due, or ctx ends.
func (f *Dispatcher[T, K, R]) WaitIdle(ctx context.Context) error {
	f.change(func() {}) // A task may be due whose timer has yet to fire.
	return f.base.WaitIdle(ctx)
}
