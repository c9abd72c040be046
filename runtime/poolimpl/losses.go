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

	// candidates has, oldest first, the errors that may yet turn out to be the earliest.
	candidates list.List[candidate]
	// complete says that the last candidate can never be read, so no later loss can be the earliest.
	complete bool
}

// candidate is an error that Close may have to return as the first.
type candidate struct {
	err    error
	losses int // how many losses share this entry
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
	all      *losses
	entry    *list.Node[candidate] // nil if it can never be the earliest
	kind     lossKind
	reported bool
}

// candidatesWithoutFinalizer is how many unread errors a pool keeps before it asks the collector
// which of the later ones can still be read. A program that reads its futures stays below that.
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
	if !l.complete {
		l.candidates.PushLast(&list.Node[candidate]{Value: candidate{err: err, losses: 1}})
		l.complete = true
	}
}

// add counts a loss that a future may still deliver.
func (l *losses) add(kind lossKind, err error) *Loss {
	l.mu.Lock()
	defer l.mu.Unlock()
	*l.counter(kind)++
	lost := &Loss{all: l, kind: kind}
	if l.complete {
		return lost
	}
	// One shutdown may drop millions of delayed tasks, which then share an entry.
	if last := l.candidates.Last; last != nil && IsShutdown(err) && IsShutdown(last.Value.err) {
		last.Value.losses++
		lost.entry = last
		return lost
	}
	lost.entry = &list.Node[candidate]{Value: candidate{err: err, losses: 1}}
	l.candidates.PushLast(lost.entry)
	if l.candidates.Len > candidatesWithoutFinalizer {
		runtime.SetFinalizer(lost, (*Loss).MakeFinal)
	}
	return lost
}

// MarkReported takes the loss out of the count, since the user's code has its error or has declined it.
func (x *Loss) MarkReported() {
	if x == nil {
		return
	}
	l := x.all
	l.mu.Lock()
	defer l.mu.Unlock()
	if x.reported {
		return
	}
	x.reported = true
	*l.counter(x.kind)--
	if x.entry == nil || !l.candidates.Has(x.entry) {
		return
	}
	x.entry.Value.losses--
	if x.entry.Value.losses == 0 {
		l.candidates.Remove(x.entry)
	}
}

// MakeFinal notes that nobody can read the loss any more, and forgets the errors that came after it.
func (x *Loss) MakeFinal() {
	if x == nil {
		return
	}
	l := x.all
	l.mu.Lock()
	defer l.mu.Unlock()
	if x.reported || x.entry == nil || !l.candidates.Has(x.entry) {
		return
	}
	for l.candidates.Last != x.entry {
		l.candidates.Remove(l.candidates.Last)
	}
	l.complete = true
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
	if u, ok := stored.(*errorWithLoss); ok { //nolint:errorlint // only WithLoss makes one, and nothing wraps it
		return u.loss, u.error
	}
	return nil, stored
}

// IsDrop reports whether the task was dropped, and so never failed.
func (x *Loss) IsDrop() bool { return x != nil && x.kind == taskDropped }
