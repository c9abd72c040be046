package bulkcall

import "github.com/poolgen/poolgen/runtime/poolimpl"

// submitInputs submits the tasks of the input, until that ends or the call is interrupted.
func (s *stream[T, R]) submitInputs() {
	returned := false
	defer func() {
		panicValue := recover()
		// No more tasks will come to fill the batches, so those that wait are sent off now.
		stopFlushing := s.runner.flush(s.call)
		stopFlushing()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inputDone = true
		s.inputAborted = !returned
		s.panicValue = panicValue
		s.changed.Signal()
	}()
	for index := 0; !s.call.interrupted.Load(); index++ {
		task, ok := s.receive()
		if !ok {
			break
		}
		s.add(s.runner.submitInput(s.call, index, task, poolimpl.Streamed))
	}
	returned = true
}

func (s *stream[T, R]) add(t inputTask[T, R]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outstanding = append(s.outstanding, t)
	s.changed.Signal()
}

// receive waits for room in the window, and then for a task. It reports false if the input, the call
// or the pool ends first.
func (s *stream[T, R]) receive() (task T, ok bool) {
	if !s.awaitRoom() {
		return task, false
	}
	if s.call.Err() == nil && !isClosed(s.closing) {
		select {
		case task, ok = <-s.input:
			return task, ok
		case <-s.call.Done():
		case <-s.closing:
		}
	}
	// A shutdown that comes after the end of the input cuts nothing off. To ask an unbuffered
	// channel whether it is closed would take a task from a sender that waits.
	if s.call.Err() == nil && len(s.input) == 0 && cap(s.input) > 0 {
		select {
		case task, ok = <-s.input:
			return task, ok // a task that has just arrived is yielded with its refusal
		default:
		}
	}
	s.call.interrupted.Store(true)
	return task, false
}

// awaitRoom takes a place in the window, and reports false if the call's context ends first.
func (s *stream[T, R]) awaitRoom() bool {
	select {
	case s.window <- struct{}{}:
		return true
	default:
	}
	stopFlushing := s.runner.flush(s.call)
	defer stopFlushing()
	select {
	case s.window <- struct{}{}:
		return true
	case <-s.call.Done():
		return false
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
