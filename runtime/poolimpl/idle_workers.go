package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// IdleWorkers parks the workers that have nothing to do, and times their keep-alive. The pool's lock
// guards it. Workers are interchangeable: the pool decides when to add or dismiss one, and IdleWorkers
// keeps the pool's count of them and picks the goroutine. It wakes the most recently parked, whose
// cache is warm, and dismisses the longest idle. A new worker parks before it has a goroutine, and
// never gets one if the others always come first.
type IdleWorkers struct {
	pool   *Lifecycle
	parked list.List[parking] // longest idle first
	waking bool               // a woken worker has yet to take the lock
	// unspawned counts the parked workers that have no goroutine yet.
	unspawned int
	// pendingDismissals counts the dismissals that found nobody parked. Each ends the next worker
	// that tries to park, so nobody is parked while it is positive.
	pendingDismissals int

	keep          int  // how many workers never expire
	elastic       bool // there can be more workers than keep, so parking must note the time
	keepLast      bool // see KeepLastWorker
	keepAlive     time.Duration
	epoch         time.Time
	spawn, expire func()      // see Init
	timer         *time.Timer // calls expire; nil until it is first needed
	armed         bool        // the timer is set
}

// parking is a worker's entry in the list of parked workers.
type parking struct {
	// stay gets true to wake the worker, and false to dismiss it. It is nil if the worker has no goroutine.
	stay chan bool
	// since is when the worker parked, counted from the epoch, or else timeNotNoted.
	since time.Duration
	// lacksState says that workers.start has yet to succeed for the worker. Since it cannot take a
	// task, it is the last to wake and the first to leave.
	lacksState bool
}

// timeNotNoted stands for the time at which a worker parked, in a pool where none can expire.
const timeNotNoted = -1

// Init prepares s for use. It calls spawn, under the lock, to start a goroutine that
// will call WorkerAwake. When a worker may be overdue, expire is called on a
// goroutine of its own; it must call Expire under the lock.
func (s *IdleWorkers) Init(pool *Lifecycle, spawn, expire func()) {
	s.pool = pool
	s.epoch = time.Now()
	s.spawn = spawn
	s.expire = expire
	s.Configure(pool.Limits)
}

// AddWorker gives the pool one more worker. It is parked, unless a worker that was to be dismissed can
// stay instead.
func (s *IdleWorkers) AddWorker() {
	s.pool.ctl.Add(1)
	s.pool.largest = max(s.pool.largest, s.pool.Workers())
	if s.pendingDismissals > 0 {
		s.pendingDismissals--
		s.arm()
	} else {
		s.unspawned++
		s.push(&list.Node[parking]{})
	}
}

// SpawnAll gives every worker its goroutine now.
func (s *IdleWorkers) SpawnAll() {
	for n := s.parked.Last; s.unspawned > 0; {
		prev := n.Prev
		if n.Value.stay == nil {
			s.unpark(n)
		}
		n = prev
	}
}

// WorkerAwake notes that a woken or new worker has taken the lock.
func (s *IdleWorkers) WorkerAwake() { s.waking = false }

// Dismiss takes one worker from the pool: the longest idle, or else the next to run out of work.
func (s *IdleWorkers) Dismiss() {
	s.pool.ctl.Add(^uint64(0)) // This subtracts one.
	switch n := s.parked.First; {
	case n == nil:
		s.pendingDismissals++
	case n.Value.stay == nil:
		s.parked.Remove(n)
		s.unspawned--
	default:
		s.parked.Remove(n)
		n.Value.stay <- false
	}
	if s.parked.First == nil {
		s.disarm()
	}
}

// Wake wakes a parked worker, unless one has been woken and has yet to take the lock. One at a time is
// enough, as long as each calls Wake when it leaves work behind.
func (s *IdleWorkers) Wake() {
	if !s.waking && s.parked.Last != nil {
		s.waking = true
		s.unpark(s.parked.Last)
	}
}

// HasParked reports whether any worker is parked.
func (s *IdleWorkers) HasParked() bool { return s.parked.Last != nil }

// WakeLatest wakes the worker that parked last, even if another is on its way. There must be one.
func (s *IdleWorkers) WakeLatest() { s.unpark(s.parked.Last) }

// longBacklog is the number of blocked submitters from which a woken worker is likely to be waiting
// for a processor behind yet more submitters.
const longBacklog = 8

// wakeForBacklog wakes a second worker if many submitters are blocked. The caller is about to block
// too, and that worker gets its processor. With few blocked, it would only add to the contention for
// the lock.
func (s *IdleWorkers) wakeForBacklog(blocked int) {
	if blocked >= longBacklog && s.waking && s.hasParkedWithState() {
		s.unpark(s.parked.Last)
	}
}

// hasParkedWithState reports whether any parked worker could take a task.
func (s *IdleWorkers) hasParkedWithState() bool {
	last := s.parked.Last
	return last != nil && !last.Value.lacksState
}

// wakeIfStarted is Wake, unless no parked worker could take a task.
func (s *IdleWorkers) wakeIfStarted() {
	if s.hasParkedWithState() {
		s.Wake()
	}
}

// unpark wakes a parked worker, or starts its goroutine if it has none.
func (s *IdleWorkers) unpark(n *list.Node[parking]) {
	s.parked.Remove(n)
	if n.Value.stay == nil {
		s.unspawned--
		s.spawn()
	} else {
		n.Value.stay <- true
	}
}

// push adds a worker to the parked ones, and starts its keep-alive.
func (s *IdleWorkers) push(n *list.Node[parking]) {
	n.Value.since = timeNotNoted
	first := s.parked.First
	if n.Value.lacksState && first != nil {
		n.Value.since = first.Value.since // This keeps the list in order of time.
		s.parked.PushFirst(n)
		s.arm()
		return
	}
	s.parked.PushLast(n)
	if s.elastic {
		n.Value.since = time.Since(s.epoch)
		s.arm()
	}
}

// dismissal tells a worker at once not to stay. It may be shared between synctest bubbles, since it
// never blocks.
var dismissal = func() chan bool {
	stay := make(chan bool)
	close(stay)
	return stay
}()

// AddParked parks w, and returns the channel that will say whether it is to stay.
func (s *IdleWorkers) AddParked(w *Worker) <-chan bool {
	if s.pendingDismissals > 0 {
		s.pendingDismissals--
		return dismissal
	}
	n := &w.parking
	if n.Value.stay == nil {
		n.Value.stay = make(chan bool, 1)
	}
	s.push(n)
	return n.Value.stay
}
