package bulkcall

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Group returns an empty group whose tasks ctx governs.
func (r Runner[T, R]) Group(ctx context.Context) *pools.Group[T] {
	g := &group[T, R]{runner: r, ctx: ctx, limit: noLimit}
	g.room.L = &g.mu
	g.idle.L = &g.mu
	return (*pools.Group[T])(hidden.Wrap[T](g))
}

// noLimit is the limit of a new group. Any negative limit means the same.
const noLimit = -1

// group implements pools.Group. It can be used again after Wait, and then starts a new bulk call.
type group[T, R any] struct {
	runner Runner[T, R]
	ctx    context.Context

	// mu guards the rest. It is never held while a task is submitted or cancelled.
	mu        sync.Mutex
	limit     int
	keepGoing bool
	failures  []error          // only the first, unless keepGoing
	ctxEnded  bool             // ctx had ended before one of the failures
	losses    []*poolimpl.Loss // of the failures that no Wait has returned yet
	waiting   int              // calls of Wait that are under way

	// call governs the tasks. It is nil until it is needed.
	call *bulkCall
	// unwatch keeps the end of call from cancelling the admitted tasks. It is nil before the first
	// call, and once Wait has ended one.
	unwatch func() bool

	// entering counts the calls of Go that wait for the limit to let them pass.
	entering int
	// unfinished counts the tasks that have passed the limit and have not finished.
	unfinished int
	// admitted has those unfinished tasks that the pool has accepted. It is nil until the first.
	admitted map[*poolimpl.Promise]submission[R]
	// arrived has the same tasks, by arrival.
	arrived arrivals[R]
	// lenders counts the calls from inside that are waiting.
	lenders int
	// changes goes up whenever a task joins or leaves, and reconsiderations whenever atLimit asks for it.
	changes, reconsiderations int
	// atLimit is what the pool knows of the calls of Go from inside that wait. It is nil until the first.
	atLimit *poolimpl.GroupLimit
	// settling has every finished task that has not settled, and some that have.
	settling []*poolimpl.Promise

	room sync.Cond // signalled when unfinished has fallen, the limit has changed, or call has ended
	idle sync.Cond // signalled when Wait may have no more tasks to wait for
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
	// Returning the call itself would make any task that is submitted with it count as the group's.
	return g.call.Context
}

// beginLocked starts the bulk call that governs the group's tasks until the next Wait returns.
func (g *group[T, R]) beginLocked() {
	g.call = g.runner.newCall(g.ctx)
	g.call.listener = g.taskFinished
	// A failure frees the slots of the queued tasks even if nobody is waiting yet.
	g.unwatch = context.AfterFunc(g.call.Context, g.cancelAdmitted)
}

// cancelAdmitted runs when the call's context ends. It also wakes the submitters that wait at the
// limit.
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
		lost.MarkReported() // The first failure stands for the tasks that it cancelled.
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

// submit reports whether the group has taken the task. A task that the pool refuses for any reason but
// being full is taken, and counts as a failure. policy says whether to wait for room.
func (g *group[T, R]) submit(task T, policy poolimpl.Policy) bool {
	call := g.beginSubmit(policy)
	if call == nil {
		return false
	}
	var admitted submission[R]
	var refusal error
	// This is deferred, since the submission runs the user's queue.by, which may panic.
	defer func() { g.endSubmit(admitted, refusal) }()
	future, canceler, err := g.runner.admit(&call.BulkContext, task, poolimpl.Grouped, policy)
	switch {
	case err == pools.ErrRejected: //nolint:errorlint // only the pool's own says that it is full
		return false
	case err != nil:
		refusal = err
	default:
		admitted = submission[R]{Future: future, canceler: canceler}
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
	if g.isFullLocked() {
		g.awaitRoomLocked()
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

// endSubmit records how a submission ended. admitted is zero if the pool did not accept the task.
func (g *group[T, R]) endSubmit(admitted submission[R], refusal error) {
	g.mu.Lock()
	listed := admitted.Future != nil && !admitted.FinishedEarly
	if listed {
		if g.admitted == nil {
			g.admitted = make(map[*poolimpl.Promise]submission[R])
		}
		g.admitted[&admitted.Promise] = admitted
		g.arrived.add(admitted, g.isAdmittedLocked)
		g.wakeLendersLocked()
	} else {
		g.failLocked(nil, refusal)
		g.countFinishedLocked(admitted)
	}
	// If the call ended before the task was listed, nobody else will cancel it.
	missedCancel := listed && g.call.Err() != nil
	g.mu.Unlock()
	if missedCancel {
		admitted.canceler.Cancel()
	}
}

// taskFinished records a task's outcome, before its worker takes another. The task may finish before
// its submitter has listed it, and the submitter then counts it.
func (g *group[T, R]) taskFinished(p *poolimpl.Promise) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failLocked(p.PeekErr())
	if t, listed := g.admitted[p]; listed {
		delete(g.admitted, p)
		g.arrived.trim(g.isAdmittedLocked)
		g.countFinishedLocked(t)
	} else {
		p.FinishedEarly = true
	}
}

func (g *group[T, R]) isAdmittedLocked(t submission[R]) bool {
	_, found := g.admitted[&t.Promise]
	return found
}

// countFinishedLocked counts a task as finished.
func (g *group[T, R]) countFinishedLocked(t submission[R]) {
	if t.Future != nil {
		var none R
		t.Result = none // Nobody will ask for the result, so it must not be kept alive.
		g.settling = poolimpl.AppendSweeping(g.settling, &t.Promise, (*poolimpl.Promise).IsSettled)
	}
	g.room.Signal()
	g.wakeLendersLocked()
	g.unfinished--
	if g.unfinished == 0 {
		g.idle.Broadcast()
	}
}
