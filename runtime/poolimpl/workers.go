package poolimpl

import "github.com/poolgen/poolgen/runtime/pools"

// Worker is the runtime's side of a worker, which outlives a goroutine that runtime.Goexit ends.
type Worker struct {
	sleeper   Sleeper
	pace      pace
	served    bool // it is no submitter that runs its own task
	dismissed bool
	replaced  bool // runtime.Goexit has ended a goroutine of its
	start
}

// Go calls work on a new goroutine, which termination waits for. It runs under the lock.
func (l *Life) Go(w *Worker, work func()) {
	l.holds++
	l.goroutines++
	if w.served, w.untried = true, l.starts.expected; w.untried {
		l.starts.firstTries++
	}
	go l.serve(w, work)
}

func (l *Life) serve(w *Worker, work func()) {
	l.report.Label()
	defer l.exit(w, work)
	work()
}

// exit ends a worker's goroutine. Unless the worker was dismissed, the cause is
// runtime.Goexit, and a new goroutine takes over where this one stopped.
func (l *Life) exit(w *Worker, work func()) {
	if l.spec.Crash {
		repanic(recover())
	}
	if l.unstart(w, true); w.dismissed {
		l.Lock()
		l.goroutines--
		l.Unlock()
		l.release()
	} else {
		w.replaced = true
		go l.serve(w, work)
	}
}

// Retire, when deferred, calls stop as workers.stop, unless workers.start has not succeeded.
// A crash does not wait for that, but a panic in a submitter may yet be recovered.
func (l *Life) Retire(w *Worker, stop func() error) {
	if l.spec.Crash && w.served {
		repanic(recover())
	}
	if w.started || !l.starts.expected {
		l.unstart(w, false)
		l.Try("workers.stop", stop)
	}
}

// idlers is the staff of every pool but a fork/join one.
type idlers struct {
	life   *Life
	parked Idlers
}

// Employ gives the pool workers that sleep until they are handed a task. spawn calls Go for
// a new one. unlock releases the lock, having called Wake if a task is waiting for a worker.
func (l *Life) Employ(spawn, unlock func()) {
	l.life, l.staff, l.workerMask, l.unlock = l, &l.idlers, 1<<31-1, unlock
	l.parked.Init(l.spec, l.Limits, spawn, l.expire)
}

// Hire adds a worker. Like the methods below, it runs under the lock.
func (s *idlers) Hire() {
	s.life.ctl.Add(1)
	s.life.largest = s.parked.Hire()
	if s.life.starts.expected {
		s.parked.SpawnAll()
	}
}

// Wake sees to it that a worker is on its way, if any is idle.
func (s *idlers) Wake() { s.parked.Wake() }

// Arrive notes that a new worker has taken the lock for the first time.
func (s *idlers) Arrive() {
	if !s.life.starts.expected { // or else it was not Wake that sent it
		s.parked.Arrive()
	}
}

// Park releases the lock, and returns the channel on which w hears whether it is to stay, for Stays.
// The worker's loop receives it, since every return that follows a sleep is mispredicted.
func (s *idlers) Park(w *Worker) <-chan bool {
	if w.started {
		// No task waits, so those that back off are to park too, and be the first to expire.
		s.life.starts.wakeAll()
	}
	w.sleeper.node.value.unfit = s.life.starts.expected && !w.started
	w.pace.skips, w.pace.tasks = 0, 0
	stay := s.parked.enlist(&w.sleeper)
	s.life.Unlock()
	return stay
}

// Stays returns stay, and takes the lock again only if that holds.
func (s *idlers) Stays(w *Worker, stay bool) bool {
	if w.dismissed = !stay; stay {
		s.life.Lock()
		s.parked.Arrive()
	}
	return stay
}

// KeepOne says whether the last worker has to stay, however long it idles.
func (s *idlers) KeepOne(needed bool) { s.parked.KeepOne(needed) }

// Trim dismisses the idle workers beyond the maximum.
func (s *idlers) Trim() { s.dismiss(s.life.Max) }

func (s *idlers) dismiss(keep int) {
	for l := s.life; l.workers() > max(keep, l.Active); {
		l.ctl.Add(^uint64(0))
		s.parked.Dismiss()
		l.starts.wakeAll() // since a worker that waits to start is not parked
	}
}

// expire dismisses the workers that have idled for the whole keep-alive.
func (s *idlers) expire() {
	l := s.life
	l.Lock()
	defer l.unlock()
	// No more than Max are leaving at a time, so that a slow workers.stop delays no start.
	leaving := max(l.goroutines-l.workers(), 0)
	l.ctl.Add(-uint64(s.parked.Expire(max(l.Active, l.workers()-(l.Max-leaving)))))
}

func (s *idlers) prestart() (started int) {
	for ; s.life.workers() < s.life.Core; started++ {
		s.Hire()
	}
	s.parked.SpawnAll()
	return started
}

func (s *idlers) configure()            { s.parked.Configure(s.life.Limits) }
func (s *idlers) disband()              { s.dismiss(0) }
func (s *idlers) busy() bool            { return false }
func (s *idlers) describe(*pools.Stats) {}
