package poolimpl

import (
	"time"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// IdleWorkers parks the workers that have nothing to do, and times their keep-alive.
// The pool's lock guards it.
//
// Workers are interchangeable: the pool decides how many there are, and IdleWorkers
// which goroutine wakes or leaves. It wakes the most recently parked, whose cache
// is warm, and dismisses the longest idle. A new worker parks before it has a
// goroutine, and never gets one if the others always come first.
type IdleWorkers struct {
	parked            list.List[parking] // longest idle first
	waking            bool               // a woken worker has yet to take the lock
	unspawned         int                // parked workers that have no goroutine
	pendingDismissals int                // dismissals that found nobody parked; if positive, nobody is

	workers       int
	largest       int
	keep          int  // workers that never expire
	elastic       bool // there can be more than keep, so parking must note the time
	needed        bool // see KeepLastWorker
	coreTimeout   bool
	keepAlive     time.Duration
	epoch         time.Time
	spawn, expire func()
	timer         *time.Timer
	armed         bool
}

type parking struct {
	stay       chan bool     // nil for an unborn worker
	since      time.Duration // from the epoch; negative if the time was not noted
	lacksState bool          // it has no state, so it is the last to wake and the first to leave
}

// Init prepares s for use. It calls spawn, under the lock, to start a goroutine that
// will call WorkerAwake. When a worker may be overdue, expire is called on a
// goroutine of its own; it must call Expire under the lock.
func (s *IdleWorkers) Init(spec *Spec, limits Limits, spawn, expire func()) {
	s.coreTimeout, s.epoch, s.spawn, s.expire = spec.CoreTimeout, time.Now(), spawn, expire
	s.Configure(limits)
}

// Configure takes up new limits.
func (s *IdleWorkers) Configure(limits Limits) {
	s.keep, s.keepAlive = limits.Core, limits.KeepAlive
	if s.coreTimeout {
		s.keep = 0
	}
	s.elastic = s.keep < limits.Max
	for n := s.parked.First; n != nil; n = n.Next {
		if n.Value.since < 0 {
			n.Value.since = time.Since(s.epoch)
		}
	}
	s.disarm()
	s.arm()
}

// KeepLastWorker says whether the last worker has to stay, however long it idles.
func (s *IdleWorkers) KeepLastWorker(needed bool) {
	if s.needed = needed; !needed {
		s.arm()
	}
}

// AddWorker notes that the pool has one more worker, and returns the most it has had.
func (s *IdleWorkers) AddWorker() (largest int) {
	s.workers++
	s.largest = max(s.largest, s.workers)
	if s.pendingDismissals > 0 {
		s.pendingDismissals--
		s.arm()
	} else {
		s.unspawned++
		s.push(&list.Node[parking]{})
	}
	return s.largest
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

// Dismiss makes one worker's Park return false: that of the longest idle, or else
// of the next to run out of work.
func (s *IdleWorkers) Dismiss() {
	s.workers--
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

// Wake sees to it that a worker is on its way, if any is parked. One at a time is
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

// longBacklog is how many blocked submitters show that the worker on its way is in line behind more of them.
const longBacklog = 8

// wakeForBacklog wakes another worker for the last of a crowd of blocked submitters, whose processor that
// one gets next. For fewer it would only add to the workers that contend for the lock.
func (s *IdleWorkers) wakeForBacklog(blocked int) {
	if last := s.parked.Last; blocked >= longBacklog && s.waking && last != nil && !last.Value.lacksState {
		s.unpark(last)
	}
}

// wakeIfStarted is Wake, unless no parked worker could take a task.
func (s *IdleWorkers) wakeIfStarted() {
	if last := s.parked.Last; last != nil && !last.Value.lacksState {
		s.Wake()
	}
}

func (s *IdleWorkers) unpark(n *list.Node[parking]) {
	if s.parked.Remove(n); n.Value.stay == nil {
		s.unspawned--
		s.spawn()
	} else {
		n.Value.stay <- true
	}
}

func (s *IdleWorkers) push(n *list.Node[parking]) {
	n.Value.since = -1
	first := s.parked.First
	if n.Value.lacksState && first != nil {
		n.Value.since = first.Value.since // which keeps the list in order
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

// dismissal may be shared between synctest bubbles, since it never blocks.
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

// Expire dismisses the workers that have idled for the whole keep-alive, as far as
// one is left for each active task, and returns how many that was.
func (s *IdleWorkers) Expire(active int) (dismissed int) {
	for ; s.workers > active && s.overdue(); dismissed++ {
		s.Dismiss()
	}
	s.disarm()
	if s.overdue() {
		// This worker is about to be woken. Asking again at once would spin.
		s.armed = true
		s.timer.Reset(max(s.keepAlive, time.Millisecond))
	}
	s.arm()
	return dismissed
}

func (s *IdleWorkers) overdue() bool { return s.expiring() && s.timeLeft() <= 0 }

func (s *IdleWorkers) expiring() bool {
	return s.elastic && s.workers > s.keep && (s.workers > 1 || !s.needed) && s.parked.First != nil
}

func (s *IdleWorkers) timeLeft() time.Duration {
	return s.keepAlive - (time.Since(s.epoch) - s.parked.First.Value.since)
}

func (s *IdleWorkers) arm() {
	if s.armed || !s.expiring() {
		return
	}
	s.armed = true
	left := s.timeLeft()
	if left <= 0 {
		// In a synctest bubble under -race, Go 1.26 crashes if two goroutines each set a timer
		// that is already due. So this one is only there to be stopped.
		go s.expire()
		left = time.Hour
	}
	if s.timer == nil {
		s.timer = time.AfterFunc(left, s.expire)
	} else {
		s.timer.Reset(left)
	}
}

func (s *IdleWorkers) disarm() {
	if s.armed {
		s.armed = false
		s.timer.Stop()
	}
}
