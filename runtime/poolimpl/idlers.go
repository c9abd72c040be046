package poolimpl

import "time"

// Idlers parks the workers that have nothing to do, and times their keep-alive.
// The pool's lock guards it.
//
// Workers are interchangeable: the pool decides how many there are, and Idlers
// which goroutine wakes or leaves. It wakes the most recently parked, whose cache
// is warm, and dismisses the longest idle. A new worker parks before it has a
// goroutine, and never gets one if the others always come first.
type Idlers struct {
	parked list[sleeper] // longest idle first
	waking bool          // a woken worker has yet to take the lock
	unborn int           // parked workers that have no goroutine
	owed   int           // dismissals that found nobody parked; if positive, nobody is

	workers       int
	largest       int
	keep          int  // workers that never expire
	elastic       bool // there can be more than keep, so parking must note the time
	needed        bool // see KeepOne
	coreTimeout   bool
	keepAlive     time.Duration
	epoch         time.Time
	spawn, expire func()
	timer         *time.Timer
	armed         bool
}

// Sleeper is a worker's place among the Idlers.
type Sleeper struct{ node node[sleeper] }

type sleeper struct {
	stay  chan bool     // nil for an unborn worker
	since time.Duration // from the epoch; negative if the time was not noted
	unfit bool          // it has no state, so it is the last to wake and the first to leave
}

// Init prepares s for use. It calls spawn, under the lock, to start a goroutine that
// will call Arrive. When a worker may be overdue, expire is called on a
// goroutine of its own; it must call Expire under the lock.
func (s *Idlers) Init(spec *Spec, limits Limits, spawn, expire func()) {
	s.coreTimeout, s.epoch, s.spawn, s.expire = spec.CoreTimeout, time.Now(), spawn, expire
	s.Configure(limits)
}

// Configure takes up new limits.
func (s *Idlers) Configure(limits Limits) {
	s.keep, s.keepAlive = limits.Core, limits.KeepAlive
	if s.coreTimeout {
		s.keep = 0
	}
	s.elastic = s.keep < limits.Max
	for n := s.parked.first; n != nil; n = n.next {
		if n.value.since < 0 {
			n.value.since = time.Since(s.epoch)
		}
	}
	s.disarm()
	s.arm()
}

// KeepOne says whether the last worker has to stay, however long it idles.
func (s *Idlers) KeepOne(needed bool) {
	if s.needed = needed; !needed {
		s.arm()
	}
}

// Hire notes that the pool has one more worker, and returns the most it has had.
func (s *Idlers) Hire() (largest int) {
	s.workers++
	s.largest = max(s.largest, s.workers)
	if s.owed > 0 {
		s.owed--
		s.arm()
	} else {
		s.unborn++
		s.push(&node[sleeper]{})
	}
	return s.largest
}

// SpawnAll gives every worker its goroutine now.
func (s *Idlers) SpawnAll() {
	for n := s.parked.last; s.unborn > 0; {
		prev := n.prev
		if n.value.stay == nil {
			s.rouse(n)
		}
		n = prev
	}
}

// Arrive notes that a woken or new worker has taken the lock.
func (s *Idlers) Arrive() { s.waking = false }

// Dismiss makes one worker's Park return false: that of the longest idle, or else
// of the next to run out of work.
func (s *Idlers) Dismiss() {
	s.workers--
	switch n := s.parked.first; {
	case n == nil:
		s.owed++
	case n.value.stay == nil:
		s.parked.remove(n)
		s.unborn--
	default:
		s.parked.remove(n)
		n.value.stay <- false
	}
	if s.parked.first == nil {
		s.disarm()
	}
}

// Wake sees to it that a worker is on its way, if any is parked. One at a time is
// enough, as long as each calls Wake when it leaves work behind.
func (s *Idlers) Wake() {
	if !s.waking && s.parked.last != nil {
		s.waking = true
		s.rouse(s.parked.last)
	}
}

// crowd is how many blocked submitters show that the worker on its way is in line behind more of them.
const crowd = 8

// hasten wakes another worker for the last of a crowd of blocked submitters, whose processor that
// one gets next. For fewer it would only add to the workers that contend for the lock.
func (s *Idlers) hasten(blocked int) {
	if last := s.parked.last; blocked >= crowd && s.waking && last != nil && !last.value.unfit {
		s.rouse(last)
	}
}

// wakeFit is Wake, unless no parked worker could take a task.
func (s *Idlers) wakeFit() {
	if last := s.parked.last; last != nil && !last.value.unfit {
		s.Wake()
	}
}

func (s *Idlers) rouse(n *node[sleeper]) {
	if s.parked.remove(n); n.value.stay == nil {
		s.unborn--
		s.spawn()
	} else {
		n.value.stay <- true
	}
}

func (s *Idlers) push(n *node[sleeper]) {
	n.value.since = -1
	first := s.parked.first
	if n.value.unfit && first != nil {
		n.value.since = first.value.since // which keeps the list in order
		s.parked.pushFirst(n)
		s.arm()
		return
	}
	s.parked.pushLast(n)
	if s.elastic {
		n.value.since = time.Since(s.epoch)
		s.arm()
	}
}

// Park releases mu until the worker is woken or dismissed, and reports whether it
// is to stay. Only then does it hold mu again.
func (s *Idlers) Park(mu *Mutex, w *Sleeper) bool {
	stay := s.enlist(w)
	if mu.Unlock(); !<-stay {
		return false
	}
	mu.Lock()
	s.Arrive()
	return true
}

// dismissal may be shared between synctest bubbles, since it never blocks.
var dismissal = func() chan bool {
	stay := make(chan bool)
	close(stay)
	return stay
}()

// enlist parks w, and returns the channel that will say whether it is to stay.
func (s *Idlers) enlist(w *Sleeper) <-chan bool {
	if s.owed > 0 {
		s.owed--
		return dismissal
	}
	n := &w.node
	if n.value.stay == nil {
		n.value.stay = make(chan bool, 1)
	}
	s.push(n)
	return n.value.stay
}

// Expire dismisses the workers that have idled for the whole keep-alive, as far as
// one is left for each active task, and returns how many that was.
func (s *Idlers) Expire(active int) (dismissed int) {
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

func (s *Idlers) overdue() bool { return s.expiring() && s.timeLeft() <= 0 }

func (s *Idlers) expiring() bool {
	return s.elastic && s.workers > s.keep && (s.workers > 1 || !s.needed) && s.parked.first != nil
}

func (s *Idlers) timeLeft() time.Duration {
	return s.keepAlive - (time.Since(s.epoch) - s.parked.first.value.since)
}

func (s *Idlers) arm() {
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

func (s *Idlers) disarm() {
	if s.armed {
		s.armed = false
		s.timer.Stop()
	}
}
