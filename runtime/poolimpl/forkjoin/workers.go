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

// largestSize is the size of a pool that asks for more. Spare workers may exceed it.
const largestSize = 1<<15 - 1

// Workers is the workers of a fork/join pool, each of which has a scope of type S. The pool's lock
// guards it, and its methods run under that lock unless they say otherwise.
//
// A fork takes no lock while Size workers are busy and its deque is on the list that thieves
// search. Why it is still never left on offer while a place is free:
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

	blocked  int // workers inside Block
	joining  int // workers parked in a join, outside Block
	stealing int // workers that run a stolen fork, and have no root
	spares   int // workers beyond Size that stay for the next join, until no root is left
	largest  int // the most workers that there have been
	steals   uint64
}

// Init makes c the workers of a pool. spawn calls Lifecycle.StartWorker for a new worker.
func (c *Workers[S]) Init(life *poolimpl.Lifecycle, spawn func()) {
	c.life = life
	c.Size = min(life.Max, largestSize)
	c.idle.Init(life.Spec(), life.Limits, spawn, c.expire)
	c.ctl = life.ReplaceWorkers(c)
}

// busyWorkers needs no lock.
func (c *Workers[S]) busyWorkers() int { return int(c.ctl.Load() >> BusyShift & BusyMask) }

func (c *Workers[S]) addBusy(delta int)    { c.ctl.Add(uint64(delta) << BusyShift) }
func (c *Workers[S]) addWorkers(delta int) { c.ctl.Add(uint64(delta)) }

// addWorker adds an idle worker, which is the next to be woken.
func (c *Workers[S]) addWorker() {
	c.addWorkers(1)
	c.largest = c.idle.AddWorker()
}

// wakeWorker wakes the worker that idled last, or else starts one.
func (c *Workers[S]) wakeWorker() {
	if !c.idle.HasParked() {
		c.addWorker()
	}
	c.addBusy(1)
	c.idle.WakeLatest()
}

// WakeOrAddWorker wakes a worker for a root, and reports whether there was a place for one. A parked
// join keeps its place from roots, since it lends it only for the sake of forks.
func (c *Workers[S]) WakeOrAddWorker() bool {
	if c.busyWorkers()+c.joining >= c.Size {
		return false
	}
	if c.life.Workers() < c.Size {
		c.addWorker()
	}
	c.wakeWorker()
	return true
}

// Reserve reports whether a new root can start at once. If so, a worker looks for it next.
func (c *Workers[S]) Reserve() bool {
	if c.WakeOrAddWorker() {
		return true
	}
	if c.life.Active+c.stealing-c.blocked >= c.Size {
		return false
	}
	// A busy worker has no task yet. It may have been woken for a fork, which now needs another.
	c.WakeThief()
	return true
}

// MayTakeRoot reports whether a busy worker that has finished a task may go on to a queued root. The
// place of a parked join will do only while a fork is on offer, for which the worker could have had it too.
func (c *Workers[S]) MayTakeRoot() bool {
	busy := c.busyWorkers()
	if busy+c.joining <= c.Size {
		return true
	}
	return busy <= c.Size && c.firstOffer() != nil
}

// Park releases the lock until the worker at seat is woken or dismissed, and reports whether it
// is to stay. Only then does it hold the lock again.
func (c *Workers[S]) Park(seat *Slot[S], w *poolimpl.Worker) bool {
	c.unlist(seat)
	seat.Panics.forgetAll()
	stay := c.idle.AddParked(w)
	c.addBusy(-1)
	c.WakeThief()
	c.life.Balance()
	c.life.Unlock()
	if !<-stay {
		w.NoteDismissal()
		return false
	}
	c.life.Lock()
	return true
}

// Block calls wait, and lends the place of the worker at seat to forks and roots until that
// returns. It runs without the lock.
func (c *Workers[S]) Block(seat *Slot[S], wait func()) {
	if !seat.blocked {
		c.lendPlace(seat)
		defer c.reclaimPlace(seat)
	}
	wait()
}

func (c *Workers[S]) lendPlace(seat *Slot[S]) {
	c.life.Lock()
	defer c.life.Unlock()
	seat.blocked = true
	c.blocked++
	c.addBusy(-1)
	c.WakeThief()
	c.life.Balance()
}

// reclaimPlace waits for nobody, since the task in that place may need a lock which this one holds.
// So more than Size workers may be busy, until one of them finishes its task.
func (c *Workers[S]) reclaimPlace(seat *Slot[S]) {
	c.life.Lock()
	defer c.life.Unlock()
	seat.blocked = false
	c.blocked--
	c.addBusy(1)
	c.life.Balance()
}

// DismissSurplus dismisses the idle workers that no longer stand in for another.
func (c *Workers[S]) DismissSurplus() {
	if c.life.Active == 0 {
		c.spares = 0
	}
	c.dismiss(c.Size + c.blocked + max(c.joining, c.spares))
}

func (c *Workers[S]) dismiss(keep int) {
	for c.life.Workers() > keep && c.idle.HasParked() {
		c.addWorkers(-1)
		c.idle.Dismiss()
	}
}

// expire dismisses the workers that have idled for the whole keep-alive. It takes the lock itself.
func (c *Workers[S]) expire() {
	c.life.Lock()
	defer c.life.Unlock()
	c.addWorkers(-c.idle.Expire(0))
}

// StartCore implements poolimpl.WorkerSet.
func (c *Workers[S]) StartCore() (started int) {
	for ; c.life.Workers() < c.Size; started++ {
		c.addWorker()
		c.wakeWorker()
	}
	return started
}

// DismissAll implements poolimpl.WorkerSet.
func (c *Workers[S]) DismissAll() {
	if c.life.Active == 0 { // since a running task may still fork
		c.dismiss(0)
	}
}

// ApplyLimits implements poolimpl.WorkerSet.
func (c *Workers[S]) ApplyLimits() { c.idle.Configure(c.life.Limits) }

// HasPendingWork implements poolimpl.WorkerSet.
func (c *Workers[S]) HasPendingWork() bool { return c.life.Queued > 0 }

// Describe implements poolimpl.WorkerSet.
func (c *Workers[S]) Describe(s *pools.Stats) {
	s.LargestWorkers = c.largest
	s.Steals = c.steals
}
