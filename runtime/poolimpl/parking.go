package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// This file manages the workers of every pool but a fork/join one. They park until there is a task.
// workers.start is the key of the spec for a function that sets up each worker's state. Without it,
// Lifecycle.starts is nil.

// InitWorkers prepares the pool's workers. spawn must call StartWorker for a new one. unlock must
// release the lock, having called WakeWorker if a task is waiting for a worker.
func (l *Lifecycle) InitWorkers(spawn, unlock func()) {
	l.workerSet = parkingWorkers{pool: l}
	l.wakeThenUnlock = unlock
	l.parked.Init(l, spawn, l.expireWorkers)
}

// AddWorker adds a worker. It runs under the lock.
func (l *Lifecycle) AddWorker() {
	l.parked.AddWorker()
	if l.starts != nil {
		l.parked.SpawnAll()
	}
}

// WakeWorker wakes an idle worker, unless one is already waking. It runs under the lock.
func (l *Lifecycle) WakeWorker() { l.parked.Wake() }

// WakeWorkerWithState is WakeWorker, but only if an idle worker has its state.
func (l *Lifecycle) WakeWorkerWithState() { l.parked.wakeIfStarted() }

// WorkerStarted notes that a new worker has taken the lock for the first time.
func (l *Lifecycle) WorkerStarted() {
	// Normally WakeWorker starts a new worker's goroutine, so that wake-up is now complete. With
	// workers.start, AddWorker starts it, and there is no wake-up to complete.
	if l.starts == nil {
		l.parked.WorkerAwake()
	}
}

// Park releases the lock, and returns the channel on which w hears whether it is to stay. The worker
// passes that answer to Unpark. Waiting on the channel here would add a return after waking,
// which the processor mispredicts.
func (l *Lifecycle) Park(w *Worker) <-chan bool {
	if w.Started {
		// There is no work, so wake the workers that are waiting to retry workers.start. They will
		// find none and park, and are then the first to expire.
		l.starts.WakeAll()
	}
	w.parking.Value.lacksState = l.starts != nil && !w.Started
	w.labelPace.skips = 0
	w.labelPace.tasks = 0
	stay := l.parked.AddParked(w)
	l.Unlock()
	return stay
}

// Unpark locks the pool again and returns true, or returns false if the worker must exit.
func (l *Lifecycle) Unpark(w *Worker, stay bool) bool {
	w.dismissed = !stay
	if stay {
		l.Lock()
		l.parked.WorkerAwake()
	}
	return stay
}

// KeepLastWorker says whether the last worker has to stay, however long it idles. It runs under the lock.
func (l *Lifecycle) KeepLastWorker(needed bool) { l.parked.KeepLastWorker(needed) }

// DismissSurplus dismisses the idle workers beyond the maximum, except for some stand-ins that a busy
// pool is likely to need again. It runs under the lock.
func (l *Lifecycle) DismissSurplus() {
	if l.Active == 0 {
		l.loans.spares = 0
	}
	if l.Workers() > l.Max {
		l.dismissDownTo(l.Max + l.lent + l.loans.spares)
	}
}

// dismissDownTo dismisses workers until keep are left, or one for each active task if that is more.
func (l *Lifecycle) dismissDownTo(keep int) {
	for l.Workers() > max(keep, l.Active) {
		l.parked.Dismiss()
		if l.starts != nil {
			l.starts.WakeAll() // A worker that waits to retry workers.start is not parked.
		}
	}
}

// expireWorkers dismisses the workers that have idled for the whole keep-alive. It takes the lock itself.
func (l *Lifecycle) expireWorkers() {
	l.Lock()
	defer l.wakeThenUnlock()
	// Let at most Max workers be leaving at once, so that a slow workers.stop holds up no new worker.
	leaving := max(l.goroutines-l.Workers(), 0)
	mayLeave := l.Max - leaving
	keep := max(l.Active, l.Workers()-mayLeave)
	l.parked.Expire(keep)
}

// parkingWorkers implements WorkerSet with the methods above.
type parkingWorkers struct{ pool *Lifecycle }

func (s parkingWorkers) StartCore() (started int) {
	for s.pool.Workers() < s.pool.Core {
		s.pool.AddWorker()
		started++
	}
	s.pool.parked.SpawnAll()
	return started
}

func (s parkingWorkers) ApplyLimits()        { s.pool.parked.Configure(s.pool.Limits) }
func (s parkingWorkers) DismissAll()         { s.pool.dismissDownTo(0) }
func (s parkingWorkers) PlacesInUse() int    { return s.pool.PlacesInUse() }
func (parkingWorkers) HasPendingWork() bool  { return false }
func (parkingWorkers) Describe(*pools.Stats) {}
