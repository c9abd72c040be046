package bulkcall

import (
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A task may call Go and Wait on a group of its own pool. Where that has to wait, it lends its place to
// the group's tasks, one at a time and oldest first. The pool's lock may be taken under the group's.

// awaitRoomLocked waits until the group is below its limit. A caller from inside passes the limit if no
// task could end otherwise, as when all of them are themselves waiting in Go.
func (g *group[T, R]) awaitRoomLocked() {
	caller := g.runner.base.NewCaller()
	if !caller.IsInside() {
		for g.isFullLocked() {
			g.waitFlushing(&g.room, g.isFullLocked)
		}
		return
	}
	g.atLimit = append(g.atLimit, &caller)
	defer func() {
		g.atLimit = slices.DeleteFunc(g.atLimit, func(c *poolimpl.Caller) bool { return c == &caller })
	}()
	for g.isFullLocked() {
		task, found := g.firstThatCanEndLocked()
		isSubmitting := g.unfinished > len(g.admitted)
		if !found && !isSubmitting && g.unfinished > 0 {
			return
		}
		g.lendAndWaitLocked(&caller, task, &g.room, g.isFullLocked)
	}
}

// firstThatCanEndLocked returns the oldest task that no call which waits at the limit holds up.
func (g *group[T, R]) firstThatCanEndLocked() (task poolimpl.AwaitedTask, found bool) {
	for _, t := range g.arrived {
		holdsUp := func(c *poolimpl.Caller) bool { return c.HoldsUp(t.awaited()) }
		if g.isAdmittedLocked(t) && !slices.ContainsFunc(g.atLimit, holdsUp) {
			return t.awaited(), true
		}
	}
	return task, false
}

// awaitOldestLocked is one step of a Wait from inside. It returns once the oldest task has finished.
func (g *group[T, R]) awaitOldestLocked(caller *poolimpl.Caller) error {
	if len(g.arrived) == 0 {
		// Another goroutine is in Go, and may need any task to end before there is room for its own.
		g.lendAndWaitLocked(caller, poolimpl.AwaitedTask{}, &g.idle, g.isBusyLocked)
		return nil
	}
	oldest := g.arrived[0].awaited()
	switch {
	case caller.Runs(oldest):
		return pools.ErrDeadlock
	case caller.HoldsUp(oldest):
		g.mu.Unlock()
		defer g.mu.Lock() // The drop hook may not return.
		caller.Withdraw(oldest)
		caller.Join(g.ctx, oldest)
	default:
		g.lendAndWaitLocked(caller, oldest, &g.idle, g.isBusyLocked)
	}
	return nil
}

// lendAndWaitLocked lends the caller's place until task has finished or mustWait is false. If task is zero,
// it lends the place to any task, until one joins or leaves the group.
func (g *group[T, R]) lendAndWaitLocked(caller *poolimpl.Caller, task poolimpl.AwaitedTask, signal *sync.Cond, mustWait func() bool) {
	changes := g.changes
	isUnchanged := func() bool { return mustWait() && g.changes == changes }
	if task.Promise != nil {
		isUnchanged = func() bool { return mustWait() && g.admitted[task.Promise].Future != nil }
	}
	g.lenders++
	caller.Lend(task)
	for isUnchanged() {
		g.waitFlushing(signal, isUnchanged)
	}
	g.lenders--
	g.mu.Unlock()
	defer g.mu.Lock()
	caller.Resume(g.ctx)
}

// wakeLendersLocked follows each change in the group's tasks, after which a caller may have to lend its
// place to another.
func (g *group[T, R]) wakeLendersLocked() {
	g.changes++
	if g.lenders > 0 {
		g.room.Broadcast()
		g.idle.Broadcast()
	}
}
