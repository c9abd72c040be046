package bulkcall

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Stream is Map over a channel. A goroutine of its own reads and submits, so that neither a wait
// for input nor one for room holds up an outcome that is ready.
//
// It is no method of Runner, whose methods are all compiled for every pool, because Go cannot have a
// channel of a very large task.
func Stream[T, R any](ctx context.Context, b Runner[T, R], tasks <-chan T, window int) iter.Seq2[pools.Item[T, R], error] {
	window = b.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		s := &stream[T, R]{
			runner:  b,
			call:    b.newCall(ctx),
			input:   tasks,
			closing: b.base.Closing(),
			window:  make(chan struct{}, window),
		}
		s.changed.L = &s.mu
		go s.submitInputs()
		// Deferred, so that not even a panic in the loop's body leaves a task running.
		defer s.stop()

		for next, ok := s.next(); ok; next, ok = s.next() {
			<-s.window // first, since the loop's body may be what sends the next task
			if !next.yieldTo(yield) {
				return
			}
		}
		if !s.inputAborted {
			yieldEnd(ctx, s.call, yield)
		}
	}
}

// stream is one iteration over a Stream.
type stream[T, R any] struct {
	runner    Runner[T, R]
	call      *bulkCall
	input     <-chan T
	closing   <-chan struct{}
	window    chan struct{} // has a token for each outstanding task, and takes no memory for them
	cancelled bool          // the outstanding tasks have been, since the call's context ended

	mu           sync.Mutex
	changed      sync.Cond         // outstanding has grown, or fed is set
	outstanding  []inputTask[T, R] // oldest first
	inputDone    bool              // submitInputs has ended, and has set the two below
	inputAborted bool              // by a panic or runtime.Goexit in a function of the user's
	panicked     any
}

// submitInputs submits the tasks of the input, until that ends or the call is cut off.
func (s *stream[T, R]) submitInputs() {
	returned := false
	defer func() {
		panicked := recover()
		s.runner.flush(s.call)() // no more tasks will come to fill its batches
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inputDone, s.inputAborted, s.panicked = true, !returned, panicked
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

// receive waits for room in the window, and then for a task.
func (s *stream[T, R]) receive() (task T, ok bool) {
	if !s.awaitRoom() {
		return task, false
	}
	if s.call.Err() == nil && s.runner.base.State() == pools.Running {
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
	defer s.runner.flush(s.call)()
	select {
	case s.window <- struct{}{}:
		return true
	case <-s.call.Done():
		return false
	}
}

// next returns the oldest outstanding task once it has settled, or false at the end.
func (s *stream[T, R]) next() (t inputTask[T, R], ok bool) {
	s.mu.Lock()
	for len(s.outstanding) == 0 && !s.inputDone {
		s.changed.Wait()
	}
	if len(s.outstanding) == 0 {
		s.mu.Unlock()
		return t, false
	}
	t = popFirst(&s.outstanding)
	s.mu.Unlock()

	t.ExpectReader() // it is certain to be yielded, so a Close that it holds up must not count it
	if !s.cancelled && t.Wait(s.call) != nil {
		// The queued tasks need not wait for their turn to be dropped.
		s.cancelled = true
		t.owner.Cancel()
		cancelAll(submissionsOf(s.awaitInputDone()))
	}
	t.Join()
	return t, true
}

// awaitInputDone follows the end of the call's context, and returns all that is outstanding.
func (s *stream[T, R]) awaitInputDone() []inputTask[T, R] {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.inputDone {
		s.changed.Wait()
	}
	return s.outstanding
}

// stop cancels and waits for what is left, and then ends the caller as feed was ended.
func (s *stream[T, R]) stop() {
	failedEarlier := s.failedTasks()
	s.call.cancel(nil)
	left := s.awaitInputDone()
	joinAll(s.call, submissionsOf(left))
	s.reportUnyielded(left, failedEarlier)

	poolimpl.Repanic(s.panicked)
	if s.inputAborted {
		runtime.Goexit()
	}
}

// failedTasks returns the indexes of the outstanding tasks that have settled with an error.
func (s *stream[T, R]) failedTasks() map[int]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	failed := map[int]bool{}
	for _, t := range s.outstanding {
		if t.IsSettled() && t.HasFailed() {
			failed[t.index] = true
		}
	}
	return failed
}

// reportUnyielded follows a loop that has ended early, and left tasks that it never yields. The channel
// no longer has them, so those that never started are losses, unless the drop hook gets them.
func (s *stream[T, R]) reportUnyielded(left []inputTask[T, R], failedEarlier map[int]bool) {
	neverStarted := 0
	for _, t := range left {
		lost, err := t.PeekErr()
		switch {
		case t.isRefused():
			if !s.runner.base.DropRefused(t.task, err) {
				neverStarted++
			}
		case lost == nil:
		case lost.IsDrop():
			neverStarted++
		case !failedEarlier[t.index]:
			lost.MarkReported() // it was running, and the user's own break has cancelled it
		}
	}
	s.runner.base.Reporter().Dropped("a Stream's loop ended before tasks that it had taken could start", neverStarted)
}
