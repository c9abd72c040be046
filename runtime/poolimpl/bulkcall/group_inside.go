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
	if g.atLimit == nil {
		g.atLimit = &poolimpl.GroupLimit{Reconsider: g.reconsider}
	}
	for g.isFullLocked() {
		task, found := caller.BeginWaitAtLimit(g.atLimit, g.admittedTasksLocked)
		if !found {
			// A task that is still being submitted does not count, since it may need room that the caller has.
			if len(g.admitted) > 0 {
				return
			}
			caller.BeginWait(task)
		}
		g.finishWaitLocked(&caller, task, &g.room, g.isFullLocked)
	}
}

// admittedTasksLocked yields the unfinished tasks that the pool has accepted, oldest first.
func (g *group[T, R]) admittedTasksLocked(yield func(poolimpl.AwaitedTask) bool) {
	for _, t := range g.arrived {
		if g.isAdmittedLocked(t) && !yield(t.awaited()) {
			return
		}
	}
}

// reconsider makes the calls from inside choose again to which task they lend their places.
func (g *group[T, R]) reconsider() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reconsiderations++
	g.wakeLendersLocked()
}

// awaitOldestLocked is one step of a Wait from inside. It returns once the oldest task has finished.
func (g *group[T, R]) awaitOldestLocked(caller *poolimpl.Caller) error {
	if len(g.arrived) == 0 {
		// Another goroutine is in Go, and may need any task to end before there is room for its own.
		caller.BeginWait(poolimpl.AwaitedTask{})
		g.finishWaitLocked(caller, poolimpl.AwaitedTask{}, &g.idle, g.isBusyLocked)
		return nil
	}
	oldest := g.arrived[0].awaited()
	switch {
	case caller.RunsAny(slices.Values([]poolimpl.AwaitedTask{oldest})): // It had not been listed when Wait began.
		return pools.ErrDeadlock
	case caller.BeginWait(oldest):
		g.finishWaitLocked(caller, oldest, &g.idle, g.isBusyLocked)
	default:
		g.mu.Unlock()
		defer g.mu.Lock()          // The drop hook may not return.
		caller.Join(g.ctx, oldest) // This fails the task, which needs the caller's key.
	}
	return nil
}

// finishWaitLocked follows BeginWait, and returns once task has finished or mustWait is false. If task is
// zero, it returns once any task joins or leaves the group.
func (g *group[T, R]) finishWaitLocked(caller *poolimpl.Caller, task poolimpl.AwaitedTask, signal *sync.Cond, mustWait func() bool) {
	changes, reconsiderations := g.changes, g.reconsiderations
	isUnchanged := func() bool {
		if task.Promise == nil {
			return mustWait() && g.changes == changes
		}
		_, isUnfinished := g.admitted[task.Promise]
		return mustWait() && isUnfinished && g.reconsiderations == reconsiderations
	}
	g.lenders++
	for isUnchanged() {
		g.waitFlushing(signal, isUnchanged)
	}
	g.lenders--
	g.mu.Unlock()
	defer g.mu.Lock()
	caller.EndWait(g.ctx)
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
