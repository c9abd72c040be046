package forkjoin

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A fork/join pool's ctl has two counts below the run state: the workers, and above that the
// busy ones. A worker is busy unless it is idle, inside Block, or parked in a join.
const (
	// BusyShift is the lowest bit of the busy count.
	BusyShift = 31
	// BusyMask has the bits of that count, once it is shifted down.
	BusyMask = 1<<(poolimpl.StateShift-BusyShift) - 1
)

// maxSize caps Size. Spare workers may exceed it.
const maxSize = 1<<15 - 1

// Workers manages the workers of a fork/join pool, each of which has a scope of type S. The pool's
// lock guards it, and its methods run under that lock unless they say otherwise.
//
// A root is a task that was submitted to the pool, and a fork is one that another task made. A fork is
// on offer while it waits in its worker's deque, from which another worker, a thief, may steal it. A
// place is the right to be busy, and there are Size of them.
//
// A fork takes no lock while Size workers are busy and its deque is on the list that thieves
// search. Even so, no fork is left on offer while a place is free, for two reasons:
//
//   - A fork stores its deque's bottom, and then loads the busy count and Slot.Unlisted. Whoever
//     lowers that count or sets that flag looks at bottom afterwards. Atomics are sequentially
//     consistent, so one of the two sees the other, and calls WakeThief.
//   - A worker counts as busy from the moment that it is woken. If it then parks again or takes a
//     root, so that the fork stays on offer, WakeThief is called anew.
type Workers[S any] struct {
	Size int // how many workers may be busy; it never changes

	life   *poolimpl.Lifecycle
	ctl    *atomic.Uint64
	idle   poolimpl.IdleWorkers
	offers list.List[*Slot[S]] // every deque that has a fork on offer, and some that no longer do

	blocked  int // workers inside Block, or that have lent their places to a root
	joining  int // workers parked in a join, outside Block
	stealing int // workers that run a stolen fork, and have no root
	spares   int // how many workers beyond Size may stay for later waits; reset when no root is active
	steals   uint64
}

// Init makes ws the workers of a pool. spawn calls Lifecycle.StartWorker for a new worker.
func (ws *Workers[S]) Init(life *poolimpl.Lifecycle, spawn func()) {
	ws.life = life
	ws.Size = min(life.Max, maxSize)
	ws.idle.Init(life, spawn, ws.expire)
	ws.ctl = life.ReplaceWorkers(ws)
}

// InitSlot prepares the slot of the new worker w, which has scope, and whose deque has the given ends.
func (ws *Workers[S]) InitSlot(slot *Slot[S], w *poolimpl.Worker, scope *S, top *atomic.Uint64, bottom *atomic.Uint32) {
	slot.init(scope, top, bottom)
	w.Places = &placeCounter[S]{workers: ws, slot: slot}
}

// busyWorkers returns the busy count. It needs no lock.
func (ws *Workers[S]) busyWorkers() int { return int((ws.ctl.Load() >> BusyShift) & BusyMask) }

func (ws *Workers[S]) addToBusyCount(delta int) { ws.ctl.Add(uint64(delta) << BusyShift) }

// wakeWorker wakes the worker that idled last, or else starts one.
func (ws *Workers[S]) wakeWorker() {
	if !ws.idle.HasParked() {
		ws.idle.AddWorker()
	}
	ws.addToBusyCount(1)
	ws.idle.WakeLatest()
}

// WakeOrAddWorker wakes a worker for a root, and reports whether there was a place for one. A worker
// that is parked in a join lends its place to forks only, so here it counts as busy.
func (ws *Workers[S]) WakeOrAddWorker() bool {
	// A worker inside Block may have borrowed its place from a joiner, and be waiting for a root.
	onlyRootsCanRun := ws.blocked > 0 && ws.busyWorkers() == 0
	if ws.busyWorkers()+ws.joining >= ws.Size && !onlyRootsCanRun {
		return false
	}
	if ws.life.Workers() < ws.Size { // Up to Size, each root adds a worker, even if another is idle.
		ws.idle.AddWorker()
	}
	ws.wakeWorker()
	return true
}

// Reserve reports whether a new root can start at once. If so, a worker looks for it next.
func (ws *Workers[S]) Reserve() bool {
	if ws.WakeOrAddWorker() {
		return true
	}
	placesWithTask := ws.life.Active + ws.stealing - ws.blocked
	if placesWithTask >= ws.Size {
		return false
	}
	// A busy worker has no task yet. It may have been woken for a fork, which now needs another.
	ws.WakeThief()
	return true
}

// MayTakeRoot reports whether a busy worker that has finished a task may go on to a queued root. It
// may use the place of a worker that is parked in a join only while a fork is on offer, since it would
// then be given that place anyway, to steal the fork.
func (ws *Workers[S]) MayTakeRoot() bool {
	busy := ws.busyWorkers()
	if busy+ws.joining <= ws.Size {
		return true
	}
	return busy <= ws.Size && ws.firstOffer() != nil
}

// Park releases the lock until the worker at slot is woken or dismissed, and reports whether it
// was woken. Only in that case does it hold the lock again.
func (ws *Workers[S]) Park(slot *Slot[S], w *poolimpl.Worker) bool {
	ws.unlist(slot)
	slot.Panics.forgetAll()
	stay := ws.idle.AddParked(w)
	ws.addToBusyCount(-1)
	ws.WakeThief()
	ws.life.Balance()
	ws.life.Unlock()
	woken := <-stay
	if !woken {
		w.NoteDismissal()
		return false
	}
	ws.life.Lock()
	return true
}

// Block calls wait, and lends the place of the worker at slot to forks and roots until that
// returns. It runs without the lock.
func (ws *Workers[S]) Block(slot *Slot[S], wait func()) {
	if !slot.blocked { // In a nested call, the place has been lent already.
		ws.lendPlace(slot)
		defer ws.reclaimPlace(slot)
	}
	wait()
}

// lendPlace stops counting the worker at slot as busy, so that another may run. It takes the lock itself.
func (ws *Workers[S]) lendPlace(slot *Slot[S]) {
	ws.life.Lock()
	defer ws.life.Unlock()
	slot.blocked = true
	ws.blocked++
	ws.addToBusyCount(-1)
	ws.WakeThief()
	ws.life.Balance()
}

// reclaimPlace undoes lendPlace. It does not wait for a free place, since the task that has borrowed
// this one may need a lock which the caller holds. So more than Size workers may be busy, until one
// of them finishes its task.
func (ws *Workers[S]) reclaimPlace(slot *Slot[S]) {
	ws.life.Lock()
	defer ws.life.Unlock()
	slot.blocked = false
	ws.blocked--
	ws.addToBusyCount(1)
	ws.life.Balance()
}

// DismissSurplus dismisses the idle workers beyond Size, except for one for each worker that is inside
// Block or parked in a join. The spares stay too, so that the next join need not start a worker.
func (ws *Workers[S]) DismissSurplus() {
	if ws.life.Active == 0 {
		ws.spares = 0
	}
	ws.dismissDownTo(ws.Size + ws.blocked + max(ws.joining, ws.spares))
}

// dismissDownTo dismisses idle workers until no more than keep workers are left, or none is idle.
func (ws *Workers[S]) dismissDownTo(keep int) {
	for ws.life.Workers() > keep && ws.idle.HasParked() {
		ws.idle.Dismiss()
	}
}

// expire dismisses the workers that have idled for the whole keep-alive. It takes the lock itself.
func (ws *Workers[S]) expire() {
	ws.life.Lock()
	defer ws.life.Unlock()
	ws.idle.Expire(0)
}

// StartCore implements poolimpl.WorkerSet.
func (ws *Workers[S]) StartCore() (started int) {
	for ; ws.life.Workers() < ws.Size; started++ {
		ws.idle.AddWorker()
		ws.wakeWorker()
	}
	return started
}

// DismissAll implements poolimpl.WorkerSet. It does nothing while a root is active, since that may
// still fork.
func (ws *Workers[S]) DismissAll() {
	if ws.life.Active == 0 {
		ws.dismissDownTo(0)
	}
}

// ApplyLimits implements poolimpl.WorkerSet.
func (ws *Workers[S]) ApplyLimits() { ws.idle.Configure(ws.life.Limits) }

// HasPendingWork implements poolimpl.WorkerSet.
func (ws *Workers[S]) HasPendingWork() bool { return ws.life.Queued > 0 }

// Describe implements poolimpl.WorkerSet.
func (ws *Workers[S]) Describe(s *pools.Stats) {
	s.Steals = ws.steals
}
