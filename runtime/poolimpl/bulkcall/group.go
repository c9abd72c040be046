package bulkcall

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Group returns an empty group whose tasks ctx governs.
func (b Runner[T, R]) Group(ctx context.Context) *pools.Group[T] {
	g := &group[T, R]{runner: b, ctx: ctx, limit: -1}
	g.room.L, g.idle.L = &g.mu, &g.mu
	return (*pools.Group[T])(hidden.Wrap[T](g))
}

type group[T, R any] struct {
	runner Runner[T, R]
	ctx    context.Context

	mu        sync.Mutex
	limit     int
	keepGoing bool
	failures  []error          // only the first, unless keepGoing
	ctxEnded  bool             // ctx had ended before one of the failures
	losses    []*poolimpl.Loss // of the failures that no Wait has returned yet
	waiting   int              // calls of Wait

	call    *bulkCall   // nil until it is needed
	unwatch func() bool // stops the watch on call; nil once Wait has ended that

	unfinished int                                 // tasks from the time that Go lets them pass the limit
	admitted   map[*poolimpl.Promise]submission[R] // those of them that are admitted; nil until the first is
	settling   []*poolimpl.Promise                 // every finished task that has not settled, and some that have
	room       sync.Cond                           // unfinished has fallen, or call has ended
	idle       sync.Cond                           // unfinished is 0
	entering   int                                 // calls of Go that wait for room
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
	if g.call == nil {
		g.beginLocked()
	}
	return g.call.Context // not call itself, which would make any task that it governs the group's
}

func (g *group[T, R]) beginLocked() {
	g.call = g.runner.newCall(g.ctx)
	g.call.listener = g.taskFinished
	// A failure frees the slots of the queued tasks even if nobody is waiting yet.
	g.unwatch = context.AfterFunc(g.call.Context, g.cancelAdmitted)
}

func (g *group[T, R]) cancelAdmitted() {
	g.mu.Lock()
	g.room.Broadcast()
	submissions := slices.Collect(maps.Values(g.admitted))
	g.mu.Unlock()
	cancelAll(submissions)
}

func (g *group[T, R]) hasFailedLocked() bool { return len(g.failures) > 0 && !g.keepGoing }

// failLocked records a task's error and its loss, if it is a failure that counts.
func (g *group[T, R]) failLocked(lost *poolimpl.Loss, err error) {
	if err == nil {
		return
	}
	if g.hasFailedLocked() {
		lost.MarkReported() // the first failure speaks for the tasks that it cancelled
		return
	}
	g.failures = append(g.failures, err)
	g.ctxEnded = g.ctx.Err() != nil
	if g.waiting > 0 {
		lost.MarkReported()
	} else if lost != nil {
		g.losses = append(g.losses, lost)
	}
	if !g.keepGoing {
		g.call.cancel(err)
	}
}

func (g *group[T, R]) Go(task T)         { g.submit(task, poolimpl.Block) }
func (g *group[T, R]) TryGo(task T) bool { return g.submit(task, poolimpl.Abort) }

// submit reports whether task has become the group's, which it has even if the pool refuses it for
// good. policy says whether to wait for room.
func (g *group[T, R]) submit(task T, policy poolimpl.Policy) bool {
	call := g.beginSubmit(policy)
	if call == nil {
		return false
	}
	var admitted submission[R]
	var refusal error
	// Deferred, since the submission runs the user's queue.by, which may panic.
	defer func() { g.endSubmit(admitted, refusal) }()
	future, owner, err := g.runner.admit(&call.BulkContext, task, poolimpl.Grouped, policy)
	switch {
	case err == pools.ErrRejected: //nolint:errorlint // only the pool's own says that it is full
		return false
	case err != nil:
		refusal = err
	default:
		admitted = submission[R]{future, owner}
	}
	return true
}

// beginSubmit begins a submission, once the limit allows. It returns nil if the group has failed, or if
// it is at its limit and policy is not to wait.
func (g *group[T, R]) beginSubmit(policy poolimpl.Policy) *bulkCall {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hasFailedLocked() {
		return nil
	}
	if g.unwatch == nil {
		g.beginLocked()
	}
	if policy == poolimpl.Abort && g.isFullLocked() {
		return nil
	}
	g.entering++
	for g.isFullLocked() {
		g.waitFlushing(&g.room, g.isFullLocked)
	}
	g.entering--
	if g.hasFailedLocked() {
		g.idle.Broadcast()
		return nil
	}
	g.unfinished++
	return g.call
}

func (g *group[T, R]) isFullLocked() bool {
	return g.limit >= 0 && g.unfinished >= g.limit && g.call.Err() == nil
}

// waitFlushing waits for a signal, if it still has to once the group's tasks no longer wait for
// their batches to fill.
func (g *group[T, R]) waitFlushing(signal *sync.Cond, stillHasTo func() bool) {
	call := g.call
	g.mu.Unlock()
	stop := g.runner.flush(call)
	g.mu.Lock()
	if stillHasTo() && g.call == call {
		signal.Wait()
	}
	g.mu.Unlock()
	stop()
	g.mu.Lock()
}

// endSubmit ends a submission, whose task is admitted unless that is zero.
func (g *group[T, R]) endSubmit(admitted submission[R], refusal error) {
	g.mu.Lock()
	listed := admitted.Future != nil && !admitted.FinishedEarly
	if listed {
		if g.admitted == nil {
			g.admitted = make(map[*poolimpl.Promise]submission[R])
		}
		g.admitted[&admitted.Promise] = admitted
	} else {
		g.failLocked(nil, refusal)
		g.countFinishedLocked(admitted)
	}
	missed := listed && g.call.Err() != nil
	g.mu.Unlock()
	if missed {
		admitted.owner.Cancel()
	}
}

// taskFinished is told of each outcome, before that task's worker takes another.
func (g *group[T, R]) taskFinished(p *poolimpl.Promise) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failLocked(p.PeekErr())
	if t, listed := g.admitted[p]; listed {
		delete(g.admitted, p)
		g.countFinishedLocked(t)
	} else {
		p.FinishedEarly = true
	}
}

// countFinishedLocked counts a task as finished.
func (g *group[T, R]) countFinishedLocked(t submission[R]) {
	if t.Future != nil {
		var none R
		t.Result = none // which nobody will ask for
		g.settling = poolimpl.AppendSweeping(g.settling, &t.Promise, (*poolimpl.Promise).IsSettled)
	}
	g.room.Signal()
	g.unfinished--
	if g.unfinished == 0 {
		g.idle.Broadcast()
	}
}

func (g *group[T, R]) isBusyLocked() bool { return g.unfinished > 0 || g.entering > 0 }

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	// This call will return the failures so far, and those that come while it waits.
	for _, lost := range g.losses {
		lost.MarkReported()
	}
	g.losses = nil
	g.waiting++
	g.awaitTasksLocked()
	g.waiting--

	if g.call == nil {
		g.beginLocked() // for Context to have one that has ended
	}
	if g.unwatch != nil {
		g.unwatch()
		g.call.cancel(nil)
		g.unwatch = nil
	}
	return g.errLocked()
}

// awaitTasksLocked returns, with the group's lock held again, once all its tasks have settled.
func (g *group[T, R]) awaitTasksLocked() {
	for {
		g.settling = slices.DeleteFunc(g.settling, (*poolimpl.Promise).IsSettled)
		switch {
		case g.isBusyLocked():
			g.waitFlushing(&g.idle, g.isBusyLocked)
		case len(g.settling) > 0:
			last := g.settling[len(g.settling)-1]
			g.mu.Unlock()
			last.Join()
			g.mu.Lock()
		default:
			return
		}
	}
}

// errLocked returns the error of Wait.
func (g *group[T, R]) errLocked() error {
	err := errors.Join(g.failures...)
	if g.hasFailedLocked() {
		err = g.failures[0]
	}
	if !g.ctxEnded {
		return err
	}
	// A task may answer the end of its context with any error, and one that was queued knows no cause.
	for _, reason := range []error{g.ctx.Err(), context.Cause(g.ctx)} {
		if !poolimpl.ErrorIs(err, reason) {
			err = fmt.Errorf("%w: %w", reason, err)
		}
	}
	return g.call.withLastRetried(err)
}
