package poolimpl

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Group returns an empty group whose tasks ctx governs.
func (b Bulk[T, R]) Group(ctx context.Context) *pools.Group[T] {
	if feeder, ok := ctx.(hidden.Feeder); ok {
		return (*pools.Group[T])(hidden.Wrap[T](b.fedGroup(ctx, feeder)))
	}
	g := &group[T, R]{bulk: b, ctx: ctx, limit: -1, open: map[*promise]ticket[R]{}}
	g.room.L, g.idle.L = &g.mu, &g.mu
	return (*pools.Group[T])(hidden.Wrap[T](g))
}

type group[T, R any] struct {
	bulk Bulk[T, R]
	ctx  context.Context

	mu        sync.Mutex
	limit     int
	keepGoing bool
	failures  []error // only the first, unless keepGoing

	batch   *batch      // nil until it is needed
	unwatch func() bool // stops the watch on batch; nil once Wait has ended that

	unfinished int                    // tasks from the time that Go lets them pass the limit
	open       map[*promise]ticket[R] // those of them that are admitted
	settling   []*promise             // every finished task that has not settled, and some that have
	room       sync.Cond              // unfinished has fallen, or batch has ended
	idle       sync.Cond              // unfinished is 0
	entering   int                    // calls of Go that wait for room
}

func (g *group[T, R]) SetLimit(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.limit = n
	g.room.Broadcast()
}

func (g *group[T, R]) KeepGoing() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.keepGoing = true
}

func (g *group[T, R]) Context() context.Context {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.batch == nil {
		g.beginLocked()
	}
	return g.batch.Context // not batch itself, which would make any task that it governs the group's
}

func (g *group[T, R]) beginLocked() {
	g.batch = g.bulk.newBatch(g.ctx, nil)
	g.batch.listener = g.hear
	// A failure frees the slots of the queued tasks even if nobody is waiting yet.
	g.unwatch = context.AfterFunc(g.batch.Context, g.cancelOpen)
}

func (g *group[T, R]) cancelOpen() {
	g.mu.Lock()
	g.room.Broadcast()
	tickets := make([]ticket[R], 0, len(g.open))
	for _, t := range g.open {
		tickets = append(tickets, t)
	}
	g.mu.Unlock()
	cancelAll(tickets)
}

func (g *group[T, R]) hasFailedLocked() bool { return len(g.failures) > 0 && !g.keepGoing }

// failLocked records err, if that is a failure and it counts.
func (g *group[T, R]) failLocked(err error) {
	if err != nil && !g.hasFailedLocked() {
		if g.failures = append(g.failures, err); !g.keepGoing {
			g.batch.cancel(err)
		}
	}
}

func (g *group[T, R]) Go(task T) {
	batch := g.enter()
	if batch == nil {
		return
	}
	var admitted ticket[R]
	var refusal error
	// Deferred, since the submission runs the user's queue.by, which may panic.
	defer func() { g.leave(admitted, refusal) }()
	if t, err := g.bulk.submit(batch, task); err != nil {
		refusal = err
	} else {
		admitted = t
	}
}

// enter begins a call of Go, once the limit allows. It returns nil if the group has failed.
func (g *group[T, R]) enter() *batch {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hasFailedLocked() {
		return nil
	}
	if g.unwatch == nil {
		g.beginLocked()
	}
	g.entering++
	for g.isFullLocked() {
		g.waitFlushing(&g.room, g.isFullLocked)
	}
	if g.entering--; g.hasFailedLocked() {
		g.idle.Broadcast()
		return nil
	}
	g.unfinished++
	return g.batch
}

func (g *group[T, R]) isFullLocked() bool {
	return g.limit >= 0 && g.unfinished >= g.limit && g.batch.Err() == nil
}

// waitFlushing waits for a signal, if it still has to once the pool's batches no longer wait to fill.
func (g *group[T, R]) waitFlushing(signal *sync.Cond, stillHasTo func() bool) {
	g.mu.Unlock()
	stop := g.bulk.flush()
	if g.mu.Lock(); stillHasTo() {
		signal.Wait()
	}
	g.mu.Unlock()
	stop()
	g.mu.Lock()
}

// leave ends a call of Go, whose task is admitted unless that is zero.
func (g *group[T, R]) leave(admitted ticket[R], refusal error) {
	g.mu.Lock()
	listed := admitted.Future != nil && !admitted.early
	if listed {
		g.open[&admitted.promise] = admitted
	} else {
		g.failLocked(refusal)
		g.retireLocked(admitted)
	}
	missed := listed && g.batch.Err() != nil
	g.mu.Unlock()
	if missed {
		admitted.owner.Cancel()
	}
}

// hear is told of each outcome, before that task's worker takes another.
func (g *group[T, R]) hear(p *promise) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failLocked(p.err)
	if t, listed := g.open[p]; listed {
		delete(g.open, p)
		g.retireLocked(t)
	} else {
		p.early = true
	}
}

// retireLocked counts a task as finished.
func (g *group[T, R]) retireLocked(t ticket[R]) {
	if t.Future != nil {
		var none R
		t.Result = none // which nobody will ask for
		if len(g.settling) == cap(g.settling) {
			// Sweeping only when full, and leaving as much room again, is constant per task.
			g.settling = slices.DeleteFunc(g.settling, (*promise).isSettled)
			g.settling = slices.Grow(g.settling, len(g.settling))
		}
		g.settling = append(g.settling, &t.promise)
	}
	g.room.Signal()
	if g.unfinished--; g.unfinished == 0 {
		g.idle.Broadcast()
	}
}

func (g *group[T, R]) isBusyLocked() bool { return g.unfinished > 0 || g.entering > 0 }

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for {
		g.settling = slices.DeleteFunc(g.settling, (*promise).isSettled)
		if g.isBusyLocked() {
			g.waitFlushing(&g.idle, g.isBusyLocked)
		} else if len(g.settling) > 0 {
			last := g.settling[len(g.settling)-1]
			g.mu.Unlock()
			last.join()
			g.mu.Lock()
		} else {
			break
		}
	}
	if g.batch == nil {
		g.beginLocked() // for Context to have one that has ended
	}
	if g.unwatch != nil {
		g.unwatch()
		g.batch.cancel(nil)
		g.unwatch = nil
	}
	if len(g.failures) == 1 && !g.keepGoing {
		return g.failures[0]
	}
	return errors.Join(g.failures...)
}
