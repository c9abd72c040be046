package forkjoin

import "github.com/poolgen/poolgen/runtime/poolimpl"

// A task that waits for a root of its own pool lends its place as in any pool. Here that lowers the
// busy count, as Block does.

// placeCounter implements poolimpl.PlaceCounter for one worker.
type placeCounter[S any] struct {
	workers *Workers[S]
	slot    *Slot[S]
}

func (c *placeCounter[S]) HasPlace() bool  { return !c.slot.blocked }
func (c *placeCounter[S]) MayResume() bool { return true }

func (c *placeCounter[S]) ChangeState(from, to poolimpl.WaitState) {
	ws := c.workers
	switch {
	case to == poolimpl.Lending:
		ws.spares = min(ws.spares+1, ws.Size)
		ws.blocked++
		ws.addToBusyCount(-1)
		ws.WakeThief()
	case from == poolimpl.Lending:
		ws.blocked--
		ws.addToBusyCount(1)
	}
}

// WakeStandIn wakes or starts a worker for a root that takes the place of a task which waits for it.
func (ws *Workers[S]) WakeStandIn() { ws.wakeWorker() }

// PlacesInUse implements poolimpl.WorkerSet. It leaves out the workers that are parked in a join, since
// they may be waiting for the very task that needs a place to go on.
func (ws *Workers[S]) PlacesInUse() int { return ws.busyWorkers() }
