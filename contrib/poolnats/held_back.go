package poolnats

import (
	"context"
	"sync"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// A stop waits for the tasks that are in the pool. Behind an open breaker, or in the pause that
// pools.Throttled asks for, that could take as long as the service is down. So those tasks are cancelled
// and go back. The pool does not say which tasks have started, so this waits until none is active.

// heldBackCheckInterval is how often a stop looks whether the pool is holding its tasks back.
const heldBackCheckInterval = 50 * time.Millisecond

// throttlePause is the latest end of a pause that a throttled run has asked of the pool.
type throttlePause struct {
	mu    sync.Mutex
	until time.Time
}

func (p *throttlePause) extend(delay time.Duration) {
	until := time.Now().Add(min(delay, maxRetryDelay))
	p.mu.Lock()
	defer p.mu.Unlock()
	if until.After(p.until) {
		p.until = until
	}
}

func (p *throttlePause) isInForce() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Now().Before(p.until)
}

// cancelHeldBackTasks cancels the session's tasks once the pool holds back all that it has, unless ctx ends first.
func (c *consumer[T]) cancelHeldBackTasks(ctx context.Context) {
	for jsapi.Sleep(ctx, heldBackCheckInterval) {
		stats := c.pool.Stats()
		isHeldBack := stats.Broken > 0 || c.pause.isInForce()
		if isHeldBack && stats.Active == 0 {
			c.cancelTasks()
			return
		}
	}
}
