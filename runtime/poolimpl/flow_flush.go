package poolimpl

// A batch waits to fill only while more tasks can be expected. These are the ways to say that they cannot.

// unsentTasks is the tasks of one bulk call that may be waiting for their batches to fill. The
// pool's lock guards it.
type unsentTasks struct {
	tasks    []unsentTask
	flushing int // calls of flushCall that have not been stopped
}

// unsentTask is a Ticket of any type.
type unsentTask interface {
	hasLeftQueue() bool
	hurry()
}

func (t *Ticket[T, K, R]) hasLeftQueue() bool { return t.task == nil || !t.task.Waiting() }

func (t *Ticket[T, K, R]) hurry() {
	if !t.hasLeftQueue() {
		t.flow.queue.HurryTask(t.task)
	}
}

// noteUnsent follows the admission of a task to a pool that takes batches.
func (t *Ticket[T, K, R]) noteUnsent() {
	call, inBulk := t.future.ctx.(*bulkCall)
	if !inBulk {
		return
	}
	if unsent := &call.unsent; unsent.flushing > 0 {
		t.hurry()
	} else {
		unsent.tasks = appendSweeping(unsent.tasks, unsentTask(t), unsentTask.hasLeftQueue)
	}
}

func (f *Flow[T, K, R]) flushCall(call *bulkCall) (stop func()) {
	unsent := &call.unsent
	f.change(func() {
		unsent.flushing++
		for _, task := range unsent.tasks {
			task.hurry()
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

func (f *Flow[T, K, R]) flushAll() (stop func()) {
	f.change(func() { f.hurry(1) })
	return func() { f.change(func() { f.hurry(-1) }) }
}

func (f *Flow[T, K, R]) hurry(by int) {
	f.hurries += by
	f.queue.Hurry(f.hurries > 0)
}
