package flowpool

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/internal/list"
)

// blocker is a submitter that waits for room. The queue decides when it has that.
type blocker[T, K, R any] struct {
	waiter  flowqueue.Waiter[item[T, K, R], K]
	answer  chan error
	lost    loser[T] // set before a nil answer
	insider bool
}

// Len returns the number of blocked submitters. With Answer it makes f the pool's BlockedSubmitters.
func (f *Dispatcher[T, K, R]) Len() int { return f.blocked.Len }

// Answer turns away the first blocked submitter with err.
func (f *Dispatcher[T, K, R]) Answer(err error) { f.turnAway(f.blocked.First, err) }

func (f *Dispatcher[T, K, R]) turnAway(n *list.Node[blocker[T, K, R]], err error) {
	f.unlist(n)
	f.queue.Dismiss(&n.Value.waiter)
	f.queue.Recycle(n.Value.waiter.Task)
	f.base.Rejected++
	n.Value.answer <- err
}

func (f *Dispatcher[T, K, R]) unlist(n *list.Node[blocker[T, K, R]]) {
	if f.blocked.Remove(n); n.Value.insider {
		f.base.InsiderLeft()
	}
}

// blockAndUnlock waits until t is admitted or turned away, or ctx ends.
func (f *Dispatcher[T, K, R]) blockAndUnlock(ctx context.Context, t *flowqueue.Task[item[T, K, R], K]) error {
	n, ok := f.spareBlocked.Get().(*list.Node[blocker[T, K, R]])
	if !ok {
		n = &list.Node[blocker[T, K, R]]{Value: blocker[T, K, R]{answer: make(chan error, 1)}}
	}
	n.Value.waiter.Task, t.Value.blocker = t, n
	f.blocked.PushLast(n)
	f.queue.Block(&n.Value.waiter)
	if f.queue.HasWorker() {
		f.base.Balance() // since batches now stop filling, and time alone may admit t
	}
	f.base.UnlockToWait(ctx, f.blocked.Len, f.base.WakeAndUnlock, func() bool {
		n.Value.insider = f.blocked.Has(n)
		return n.Value.insider
	})
	err := f.awaitAnswer(ctx, n)
	lost := n.Value.lost
	n.Value = blocker[T, K, R]{answer: n.Value.answer}
	f.spareBlocked.Put(n)
	lost.drop(f.base)
	return err
}

func (f *Dispatcher[T, K, R]) awaitAnswer(ctx context.Context, n *list.Node[blocker[T, K, R]]) error {
	if ended := ctx.Done(); ended != nil {
		select {
		case err := <-n.Value.answer:
			return err
		case <-ended:
		}
		// If it has an answer by now the task may be running, so that outranks the end of ctx.
		err := ctx.Err()
		f.change(func() {
			if f.blocked.Has(n) {
				f.turnAway(n, err)
			}
		})
	}
	return <-n.Value.answer
}

// unblock admits one blocked submitter, and reports whether it could.
func (f *Dispatcher[T, K, R]) unblock() bool {
	if !f.queue.HasWorker() {
		f.tick() // which Take has done otherwise
	}
	t, admitted := f.queue.Unblock()
	if t == nil {
		return false
	}
	n := t.Value.blocker
	t.Value.blocker = nil
	f.unlist(n)
	onWall := t.Value.tickets != nil && t.Value.tickets.due.OnWall
	n.Value.lost = f.adopt(t, admitted)
	if onWall && admitted.Value.runs == 0 {
		f.retime(admitted) // since the wall clock may have stepped while its submitter waited
	}
	n.Value.answer <- nil
	f.timeHolds = true
	return true
}
