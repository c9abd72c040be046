package templates

import "slices"

// A fork/join pool's ctl has these below the run state, from the lowest bit: the number
// of workers; how many of them are busy, being neither idle nor inside Block; and the
// top of the stack of idle ones, as a place in crew and that worker's version.
const (
	xPoolMostWorkers = 1<<15 - 1
	xPoolBusyShift   = 15
	xPoolStackShift  = 30
	xPoolStackMask   = (1<<31 - 1) << xPoolStackShift
)

// occupied returns the number of busy workers.
func (c *xPoolCtl) occupied() int { return int(c.word.Load() >> xPoolBusyShift & xPoolMostWorkers) }

// pushIdleLocked puts s on the idle stack and adds delta to ctl, in one step.
func (p *XPool) pushIdleLocked(s *XScope, delta int) {
	// Without a new version, a pop that read the former s.below could still win its CAS.
	// It has 16 bits, as in Java: the pop would have to stall for just 65,536 pushes of s.
	s.version++
	top := (s.version<<xPoolBusyShift | s.place) << xPoolStackShift & xPoolStackMask
	for {
		word := p.ctl.word.Load()
		s.below.Store(word & xPoolStackMask)
		if p.ctl.word.CompareAndSwap(word, (word&^xPoolStackMask|top)+uint64(delta)) {
			return
		}
	}
}

// popIdle wakes the worker that idled last, to stay or to leave, and returns it. It returns
// nil if there is none, or if it is to stay and size are busy. It needs no lock.
func (p *XPool) popIdle(stay bool) *XScope {
	for {
		word := p.ctl.word.Load()
		place := word >> xPoolStackShift & xPoolMostWorkers
		if place == 0 || stay && int(word>>xPoolBusyShift&xPoolMostWorkers) >= p.size {
			return nil
		}
		s := (*p.crew.Load())[place-1]
		rest := word&^xPoolStackMask | s.below.Load()
		if stay && p.ctl.word.CompareAndSwap(word, rest+1<<xPoolBusyShift) || !stay && p.ctl.word.CompareAndSwap(word, rest-1) {
			s.worker.wake <- stay
			return s
		}
	}
}

// hireLocked_forkjoin starts an idle worker.
//
//poolgen:if optForkJoin
func (p *XPool) hireLocked_forkjoin() {
	var s *XScope
	if last := len(p.vacant) - 1; last >= 0 {
		s, p.vacant = p.vacant[last], p.vacant[:last]
	} else {
		crew := *p.crew.Load()
		s = &XScope{pool: p, place: uint64(len(crew) + 1), nudge: make(chan struct{}, 1)}
		crew = append(crew, s)
		p.crew.Store(&crew)
	}
	live := append(*p.live.Load(), s)
	p.live.Store(&live)
	w := &xPoolWorker{scope: s, wake: make(chan bool, 1)}
	s.worker = w
	p.pushIdleLocked(s, 1)
	if workers := p.ctl.workers(); workers > p.stats.LargestWorkers {
		p.stats.LargestWorkers = workers
	}
	p.holds++
	go func() {
		p.report.Label()
		if w.woken = <-w.wake; w.woken {
			p.work(w)
		} else {
			p.release()
		}
	}()
}

// dismissLocked_forkjoin sends away the idle workers beyond the first keep.
//
//poolgen:if optForkJoin
func (p *XPool) dismissLocked_forkjoin(keep int) {
	for p.ctl.workers() > keep {
		s := p.popIdle(false)
		if s == nil {
			return
		}
		s.shrink(0)
		p.vacant = append(p.vacant, s)
		live := slices.DeleteFunc(slices.Clone(*p.live.Load()), func(other *XScope) bool { return other == s })
		p.live.Store(&live)
	}
}

// recruitLocked sets one more worker going, and reports whether there was room for one.
func (p *XPool) recruitLocked() bool {
	if p.ctl.workers() < p.size {
		p.hireLocked()
	}
	for p.popIdle(true) == nil {
		if p.ctl.occupied() >= p.size || p.ctl.workers() == xPoolMostWorkers {
			return false
		}
		p.hireLocked()
	}
	return true
}

// placeLocked_forkjoin gives a root a worker or a slot in the queue, and reports whether
// there was one.
//
//poolgen:if optForkJoin
func (p *XPool) placeLocked_forkjoin(job *xPoolJob) bool {
	switch {
	case p.queued == 0 && (p.recruitLocked() || p.active+int(p.helping.Load())-p.stalled < p.size):
		// If none was recruited, a busy one has no task, and looks at ready next.
		p.active++
		p.ready.push(job)
	case p.queued < p.limits.Capacity:
		p.enqueueLocked(job)
	default:
		return false
	}
	return true
}

// offer finds someone to take a new fork.
func (s *XScope) offer() {
	p, root := s.pool, s.root.Load()
	if root.joiners.Load() > 0 {
		// All are woken, since any one may find its own fork done and leave.
		for _, joiner := range *p.live.Load() {
			if joiner.hungry.Load() == root && joiner.feed(root) {
				joiner.poke()
			}
		}
	}
	if p.ctl.occupied() < p.size && p.popIdle(true) == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recruitLocked()
	}
}

// hasForks reports whether any deque has a fork, and of root unless that is nil.
func (p *XPool) hasForks(root *XScope) bool {
	for _, s := range *p.live.Load() {
		if s.offers(s.top.Load(), root) {
			return true
		}
	}
	return false
}

// vacatedLocked follows a worker's ceasing to be busy. A fork made just before found
// nobody free, so this looks for one.
func (p *XPool) vacatedLocked() {
	if p.hasForks(nil) {
		p.recruitLocked()
	}
	p.balanceLocked()
}

// seekLocked is what a worker does while no root is ready: it steals if it has just been
// woken or stolen, and otherwise idles. It releases the lock meanwhile, and reports whether the
// worker is to stay. Only then does it hold the lock again.
func (p *XPool) seekLocked(w *xPoolWorker) (stay bool) {
	if w.woken {
		w.woken = false // stands if a fork calls runtime.Goexit
		p.mu.Unlock()
		w.woken = p.ctl.occupied() <= p.size && w.scope.steal(nil)
		p.mu.Lock()
		return true
	}
	w.scope.shrink(xPoolChunksKept)
	p.pushIdleLocked(w.scope, -1<<xPoolBusyShift)
	p.vacatedLocked()
	p.mu.Unlock()
	if w.woken = <-w.wake; w.woken {
		p.mu.Lock()
	}
	return w.woken
}

// stall notes that the worker enters or leaves Block. Leaving waits for nobody, so more
// than size may be busy until one runs out of work.
func (s *XScope) stall(entering bool) {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.blocking = entering; entering {
		p.stalled++
		p.ctl.word.Add(^uint64(1<<xPoolBusyShift - 1))
		p.vacatedLocked()
	} else {
		p.stalled--
		p.ctl.word.Add(1 << xPoolBusyShift)
		p.balanceLocked()
	}
}
