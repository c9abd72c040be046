package flowpool

import (
	"maps"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
)

// maxIdleGroupSlots is how many entries the map of merge groups may keep room for while it is empty.
const maxIdleGroupSlots = 1024

// MergeBy makes tasks merge if by gives them the same value, and they have the same key. It comes
// before Init. Without it, tasks merge by their key alone.
func MergeBy[T any, K comparable, R any, M comparable](f *Dispatcher[T, K, R], by func(T) M) {
	table := &groupTable[T, K, R, M]{groups: map[groupID[K, M]]*tableGroup[T, K, R, M]{}}
	f.newGroup = func(task T, key K) mergeGroup[T, K, R] {
		return &tableGroup[T, K, R, M]{table: table, id: groupID[K, M]{key: key, value: by(task)}}
	}
}

// mergeGroup is a flowqueue.MergeGroup with the value that its tasks have in common. A submitter makes one
// without the lock, since that calls the user's function. The methods run under the lock.
type mergeGroup[T, K, R any] interface {
	// acquire returns the group that is in use for the same value, or else puts this one in use.
	acquire() (mergeGroup[T, K, R], *flowqueue.MergeGroup[item[T, K, R], K])
	// release undoes one acquire that has returned this group.
	release()
}

type groupID[K, M comparable] struct {
	key   K
	value M
}

// groupTable has the groups that are in use.
type groupTable[T any, K comparable, R any, M comparable] struct {
	groups map[groupID[K, M]]*tableGroup[T, K, R, M]
	peak   int // the most that this map has held
}

// tableGroup implements mergeGroup.
type tableGroup[T any, K comparable, R any, M comparable] struct {
	inQueue flowqueue.MergeGroup[item[T, K, R], K]
	table   *groupTable[T, K, R, M]
	id      groupID[K, M]
	users   int // the entries of the queue that have it
}

func (g *tableGroup[T, K, R, M]) acquire() (mergeGroup[T, K, R], *flowqueue.MergeGroup[item[T, K, R], K]) {
	table := g.table
	inUse := table.groups[g.id]
	if inUse == nil {
		inUse = g
		table.groups[g.id] = g
		table.peak = max(table.peak, len(table.groups))
	}
	inUse.users++
	return inUse, &inUse.inQueue
}

func (g *tableGroup[T, K, R, M]) release() {
	g.users--
	if g.users > 0 {
		return
	}
	table := g.table
	delete(table.groups, g.id)
	// A map never shrinks by itself.
	if table.peak > maxIdleGroupSlots && len(table.groups) < table.peak/8 {
		table.groups = maps.Collect(maps.All(table.groups))
		table.peak = len(table.groups)
	}
}

// joinGroup puts a new task in the group that is in use for the same value as its own.
func (f *Dispatcher[T, K, R]) joinGroup(t *flowqueue.Task[item[T, K, R], K], own mergeGroup[T, K, R]) {
	extra := t.Value.ensureExtra()
	extra.group, t.Group = own.acquire()
	f.groupArrivals++
	extra.arrival = f.groupArrivals
}

// arrival returns the number that joinGroup gave the task's value, or 0 if it is in no group.
func (it *item[T, K, R]) arrival() uint64 {
	if it.extra == nil {
		return 0
	}
	return it.extra.arrival
}

// recycleTask gives back the entry of a task that is neither waiting nor active.
func (f *Dispatcher[T, K, R]) recycleTask(t *flowqueue.Task[item[T, K, R], K]) {
	if extra := t.Value.extra; extra != nil && extra.group != nil {
		extra.group.release()
	}
	f.queue.Recycle(t)
}
