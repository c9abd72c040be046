package poolimpl

import "time"

// Configure applies new limits. A worker that could not expire so far counts as idle from now.
func (s *IdleWorkers) Configure(limits Limits) {
	s.keepAlive = limits.KeepAlive
	s.keep = limits.Core
	if s.pool.spec.CoreTimeout {
		s.keep = 0
	}
	s.elastic = s.keep < limits.Max
	for n := s.parked.First; n != nil; n = n.Next {
		if n.Value.since == timeNotNoted {
			n.Value.since = time.Since(s.epoch)
		}
	}
	s.disarm()
	s.arm()
}

// KeepLastWorker says whether the last worker has to stay, however long it idles.
func (s *IdleWorkers) KeepLastWorker(needed bool) {
	s.keepLast = needed
	if !needed {
		s.arm()
	}
}

// Expire dismisses the workers that have idled for the whole keep-alive, but leaves the pool at least
// atLeast workers.
func (s *IdleWorkers) Expire(atLeast int) {
	for s.pool.Workers() > atLeast && s.overdue() {
		s.Dismiss()
	}
	s.disarm()
	if s.overdue() {
		// This worker is about to be woken. Asking again at once would spin.
		s.armed = true
		s.timer.Reset(max(s.keepAlive, time.Millisecond))
	}
	s.arm()
}

// overdue reports whether the longest idle worker may expire, and has idled for the whole keep-alive.
func (s *IdleWorkers) overdue() bool { return s.expiring() && s.timeLeft() <= 0 }

// expiring reports whether the longest idle worker will expire if no task comes.
func (s *IdleWorkers) expiring() bool {
	if !s.elastic || s.parked.First == nil {
		return false
	}
	workers := s.pool.Workers()
	return workers > s.keep && (workers > 1 || !s.keepLast)
}

// timeLeft returns what remains of the longest idle worker's keep-alive.
func (s *IdleWorkers) timeLeft() time.Duration {
	return s.keepAlive - (time.Since(s.epoch) - s.parked.First.Value.since)
}

// arm sets the timer for the next worker to expire, unless it is set or none will.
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
