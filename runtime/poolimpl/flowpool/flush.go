package flowpool

import "github.com/poolgen/poolgen/runtime/poolimpl"

// A batch waits to fill only while more tasks can be expected. These are the ways to say that they cannot.

// unsentTasks is the tasks of one bulk call that may be waiting for their batches to fill. The
// pool's lock guards it.
type unsentTasks[T, K, R any] struct {
	flow     *Dispatcher[T, K, R]
	tasks    []*Submission[T, K, R]
	flushing int // calls of Flush that have not been stopped
}

func (s *Submission[T, K, R]) hasLeftQueue() bool { return s.task == nil || !s.task.Waiting() }

// flush lets the batch of s start without waiting to fill.
func (s *Submission[T, K, R]) flush() {
	if !s.hasLeftQueue() {
		s.flow.queue.HurryTask(s.task)
	}
}

// noteUnsent records a task that has just been admitted with its bulk call, if it has one, so that
// the call can flush it.
func (s *Submission[T, K, R]) noteUnsent() {
	call, inBulk := s.future.Context().(*poolimpl.BulkContext)
	if !inBulk {
		return
	}
	if unsent := call.Flusher.(*unsentTasks[T, K, R]); unsent.flushing > 0 {
		s.flush()
	} else {
		unsent.tasks = poolimpl.AppendSweeping(unsent.tasks, s, (*Submission[T, K, R]).hasLeftQueue)
	}
}

// NewFlusher implements poolimpl.Batcher.
func (f *Dispatcher[T, K, R]) NewFlusher() poolimpl.Flusher { return &unsentTasks[T, K, R]{flow: f} }

// Flush implements poolimpl.Flusher.
func (unsent *unsentTasks[T, K, R]) Flush() (stop func()) {
	f := unsent.flow
	f.change(func() {
		unsent.flushing++
		for _, task := range unsent.tasks {
			task.flush()
		}
		clear(unsent.tasks)
		unsent.tasks = unsent.tasks[:0]
	})
	return func() {
		f.base.Lock()
		defer f.base.Unlock()
		unsent.flushing--
	}
}

// FlushAll implements poolimpl.Batcher.
func (f *Dispatcher[T, K, R]) FlushAll() (stop func()) {
	f.change(func() { f.addFlushes(1) })
	return func() { f.change(func() { f.addFlushes(-1) }) }
}

// addFlushes changes the number of callers for whom batches start without waiting to fill.
func (f *Dispatcher[T, K, R]) addFlushes(by int) {
	f.flushes += by
	f.queue.Hurry(f.flushes > 0)
}
