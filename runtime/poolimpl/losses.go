package poolimpl

import (
	"runtime"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/pools"
)

// A loss is an accepted task that failed or was dropped, and of which the user's code has not been
// told. It stops being one if somebody reads the task's future later.

// losses counts the losses of one pool for Close, and knows which of them is the earliest.
//
// It has a lock of its own, which may be taken under the pool's. It must not point to its pool:
// a loss can have a finalizer, and a cycle through that would never be collected.
type losses struct {
	mu              sync.Mutex
	failed, dropped uint64

	// candidates has, oldest first, the errors that Close may have to return as the earliest. One is
	// not enough, since an error leaves the list when its future is read.
	candidates list.List[candidate]
	// lastIsFinal says that the last candidate can never be read, so no later loss can be the earliest.
	lastIsFinal bool
}

// candidate is an error that Close may have to return as the first.
type candidate struct {
	err        error
	unreported int // how many losses still share this entry
}

// lossKind says how a task was lost.
type lossKind uint8

const (
	taskFailed lossKind = iota
	taskDropped
)

// Loss is the record of one lost task that a future can still deliver. The futures of tasks that
// merged share one. Its methods do nothing on nil, which stands for no loss.
type Loss struct {
	owner    *losses
	entry    *list.Node[candidate] // nil if it can never be the earliest
	kind     lossKind
	reported bool
}

// candidatesWithoutFinalizer is how many unread errors a pool keeps without setting finalizers. Each
// further loss gets one, which stops the list from growing once its future has been garbage collected.
// A program that reads its futures stays below this number. Go 1.23 has no weak pointers to use instead.
const candidatesWithoutFinalizer = 64

func (l *losses) counter(kind lossKind) *uint64 {
	if kind == taskDropped {
		return &l.dropped
	}
	return &l.failed
}

// addFinal counts a loss that nothing can deliver any more.
func (l *losses) addFinal(kind lossKind, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	*l.counter(kind)++
	if !l.lastIsFinal {
		l.candidates.PushLast(&list.Node[candidate]{Value: candidate{err: err, unreported: 1}})
		l.lastIsFinal = true
	}
}

// add counts a loss that a future may still deliver.
func (l *losses) add(kind lossKind, err error) *Loss {
	l.mu.Lock()
	defer l.mu.Unlock()
	*l.counter(kind)++
	lost := &Loss{owner: l, kind: kind}
	if l.lastIsFinal {
		return lost
	}
	// One shutdown may drop millions of delayed tasks, which then share an entry.
	last := l.candidates.Last
	if last != nil && IsShutdown(err) && IsShutdown(last.Value.err) {
		last.Value.unreported++
		lost.entry = last
		return lost
	}
	lost.entry = &list.Node[candidate]{Value: candidate{err: err, unreported: 1}}
	l.candidates.PushLast(lost.entry)
	if l.candidates.Len > candidatesWithoutFinalizer {
		runtime.SetFinalizer(lost, (*Loss).MakeFinal)
	}
	return lost
}

// IsDrop reports whether the task was dropped, and so never failed.
func (lost *Loss) IsDrop() bool { return lost != nil && lost.kind == taskDropped }

// MarkReported takes the loss out of the count, since the user's code has its error or has declined it.
func (lost *Loss) MarkReported() {
	if lost == nil {
		return
	}
	l := lost.owner
	l.mu.Lock()
	defer l.mu.Unlock()
	if lost.reported {
		return
	}
	lost.reported = true
	*l.counter(lost.kind)--
	if lost.entry == nil || !l.candidates.Has(lost.entry) {
		return
	}
	lost.entry.Value.unreported--
	if lost.entry.Value.unreported == 0 {
		l.candidates.Remove(lost.entry)
	}
}

// MakeFinal notes that nobody can read the loss any more, and forgets the errors that came after it.
func (lost *Loss) MakeFinal() {
	if lost == nil {
		return
	}
	l := lost.owner
	l.mu.Lock()
	defer l.mu.Unlock()
	if lost.reported || lost.entry == nil || !l.candidates.Has(lost.entry) {
		return
	}
	for l.candidates.Last != lost.entry {
		l.candidates.Remove(l.candidates.Last)
	}
	l.lastIsFinal = true
}

// err returns the error of Close.
func (l *losses) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failed == 0 && l.dropped == 0 {
		return nil
	}
	return &pools.IncompleteError{Failed: l.failed, Dropped: l.dropped, First: l.candidates.First.Value.err}
}

// errorWithLoss is how a future stores an error that counts as a loss until it is read. Keeping the
// loss here, and not in a field of the future, costs a task that succeeds nothing.
type errorWithLoss struct {
	error
	loss *Loss
}

// WithLoss returns err as a future stores it.
func WithLoss(err error, lost *Loss) error {
	if lost == nil {
		return err
	}
	return &errorWithLoss{error: err, loss: lost}
}

// splitLoss undoes WithLoss.
func splitLoss(stored error) (*Loss, error) {
	if wrapper, ok := stored.(*errorWithLoss); ok { //nolint:errorlint // only WithLoss makes one, and nothing wraps it
		return wrapper.loss, wrapper.error
	}
	return nil, stored
}
