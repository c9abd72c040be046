package flowpool

import "github.com/poolgen/poolgen/runtime/poolimpl"

// siblings is the tasks of one bulk call, in a pool that retries and has neither keys nor batches. A caller
// from inside waits for them all, so its place need not stay empty while one of them backs off. The
// pool's lock guards it.
type siblings[T, K, R any] struct {
	tasks []*Submission[T, K, R] // with some that have ended
	// next is where the next search begins, so that a series of searches passes each task once.
	next int
	// soonest is what the last search found, if all the waiting tasks were backing off then, and none has joined them since.
	soonest *Submission[T, K, R]
}

// siblings returns those of s, or nil. Once a run has ended and takes no newcomers, only its worker
// may call this, since that clears the future's context without the lock.
func (s *Submission[T, K, R]) siblings() *siblings[T, K, R] {
	call, inBulk := s.future.Context().(*poolimpl.BulkContext)
	if !inBulk {
		return nil
	}
	list, _ := call.Siblings.(*siblings[T, K, R])
	return list
}

// joinSiblings records a task that has just been admitted with its bulk call, if it has one.
func (s *Submission[T, K, R]) joinSiblings() {
	call, inBulk := s.future.Context().(*poolimpl.BulkContext)
	if !inBulk {
		return
	}
	if call.Siblings == nil {
		call.Siblings = &siblings[T, K, R]{}
	}
	list := s.siblings()
	list.tasks = poolimpl.AppendSweeping(list.tasks, s, func(s *Submission[T, K, R]) bool { return s.task == nil })
	list.soonest = nil
}

// nextToStart returns a task that is ready, or else the one whose back-off ends first. One must be waiting.
func (l *siblings[T, K, R]) nextToStart() *Submission[T, K, R] {
	if l.soonest != nil && !l.soonest.hasLeftQueue() {
		return l.soonest
	}
	var soonest *Submission[T, K, R]
	for range l.tasks {
		l.next %= len(l.tasks)
		s := l.tasks[l.next]
		switch {
		case s.hasLeftQueue():
		case !s.task.BackingOff():
			l.soonest = nil
			return s
		case soonest == nil || s.task.Due < soonest.task.Due:
			soonest = s
		}
		l.next++
	}
	l.soonest = soonest
	return soonest
}
