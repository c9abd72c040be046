package poolimpl

import (
	"context"
	"iter"
	"runtime"

	"github.com/poolgen/poolgen/runtime/pools"
)

// widestStream bounds a window, whose slots are allocated up front.
const widestStream = 1 << 16

// Stream is Map over a channel. A goroutine of its own reads and submits, so that neither a wait
// for input nor one for room holds up an outcome that is ready.
func (b Bulk[T, R]) Stream(ctx context.Context, tasks <-chan T, window int) iter.Seq2[pools.Item[T, R], error] {
	window = min(b.window(window), widestStream)
	return func(yield func(pools.Item[T, R], error) bool) {
		s := &stream[T, R]{
			bulk: b, batch: b.newBatch(ctx, nil), tasks: tasks, closing: b.life.closing(),
			window: make(chan struct{}, window), submitted: make(chan outstanding[T, R], window),
		}
		go s.feed()
		// Deferred, so that not even a panic in the loop's body leaves a task running.
		defer s.stop()

		cutOff := false
		for o, ok := s.next(); ok; o, ok = s.next() {
			<-s.window // first, since the loop's body may be what sends the next task
			if o.cutOff {
				cutOff = true
			} else if !yield(o.item(), o.err) {
				return
			}
		}
		if !s.unwound {
			yieldEnd(ctx, yield, cutOff || s.cutOff)
		}
	}
}

// stream is one iteration over a Stream.
type stream[T, R any] struct {
	bulk    Bulk[T, R]
	batch   *batch
	tasks   <-chan T
	closing <-chan struct{}

	window    chan struct{} // has a token for each outstanding task
	submitted chan outstanding[T, R]
	rest      []outstanding[T, R] // taken out of submitted, to be cancelled

	// feed sets these before it closes submitted.
	cutOff   bool
	unflush  func()
	unwound  bool // by a panic or runtime.Goexit in a function of the user's
	panicked any
}

func (s *stream[T, R]) feed() {
	s.unwound = true
	defer func() {
		s.panicked = recover()
		s.unflush = s.bulk.flush()
		close(s.submitted)
	}()
	for index := 0; ; index++ {
		task, ok := s.receive()
		if !ok {
			break
		}
		t, ok := s.bulk.submitMapped(s.batch, task)
		if s.cutOff = !ok; s.cutOff {
			break
		}
		s.submitted <- outstanding[T, R]{t, index, task}
	}
	s.unwound = false
}

// receive waits for room in the window, and then for a task.
func (s *stream[T, R]) receive() (task T, ok bool) {
	if s.awaitRoom() && s.batch.Err() == nil && s.bulk.State() == pools.Running {
		select {
		case task, ok = <-s.tasks:
			return task, ok
		case <-s.batch.Done():
		case <-s.closing:
		}
	}
	// A shutdown that comes after the end of the input cuts nothing off. To ask an unbuffered
	// channel whether it is closed would take a task from a sender that waits.
	if s.cutOff = true; s.batch.Err() == nil && len(s.tasks) == 0 && cap(s.tasks) > 0 {
		select {
		case _, s.cutOff = <-s.tasks:
		default:
		}
	}
	return task, false
}

func (s *stream[T, R]) awaitRoom() bool {
	select {
	case s.window <- struct{}{}:
		return true
	default:
	}
	defer s.bulk.flush()()
	select {
	case s.window <- struct{}{}:
		return true
	case <-s.batch.Done():
		return false
	}
}

// next returns the oldest outstanding task once it has settled, or false at the end.
func (s *stream[T, R]) next() (o outstanding[T, R], ok bool) {
	if len(s.rest) == 0 {
		if o, ok = <-s.submitted; !ok || o.wait(s.batch) == nil {
			return o, ok
		}
		s.rest = append(s.rest, o)
		s.joinRest()
	}
	o, s.rest = s.rest[0], s.rest[1:]
	return o, true
}

// joinRest follows the end of batch. It waits for feed, and for every task that is outstanding.
func (s *stream[T, R]) joinRest() {
	for o := range s.submitted {
		s.rest = append(s.rest, o)
	}
	tickets := make([]ticket[R], len(s.rest))
	for i, o := range s.rest {
		tickets[i] = o.ticket
	}
	joinAll(s.batch, tickets)
}

// stop cancels and waits for what is left, and then ends the caller as feed was ended.
func (s *stream[T, R]) stop() {
	s.batch.cancel(nil)
	s.joinRest()
	s.unflush()
	if repanic(s.panicked); s.unwound {
		runtime.Goexit()
	}
}
