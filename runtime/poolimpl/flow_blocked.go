package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flow"
)

// blocker is a submitter that waits for room. The queue decides when it has that.
type blocker[T, K, R any] struct {
	waiter  flow.Waiter[item[T, K, R], K]
	answer  chan error
	lost    loser[T] // set before a nil answer
	insider bool
}

// Len returns the number of blocked submitters. With Answer it makes f the pool's Line.
func (f *Flow[T, K, R]) Len() int { return f.blocked.len }

// Answer turns away the first blocked submitter with err.
func (f *Flow[T, K, R]) Answer(err error) { f.turnAway(f.blocked.first, err) }

func (f *Flow[T, K, R]) turnAway(n *node[blocker[T, K, R]], err error) {
	f.unlist(n)
	f.queue.Dismiss(&n.value.waiter)
	f.queue.Recycle(n.value.waiter.Task)
	f.base.Rejected++
	n.value.answer <- err
}

func (f *Flow[T, K, R]) unlist(n *node[blocker[T, K, R]]) {
	if f.blocked.remove(n); n.value.insider {
		f.base.insiders.count--
	}
}

// blockAndUnlock waits until t is admitted or turned away, or ctx ends.
func (f *Flow[T, K, R]) blockAndUnlock(ctx context.Context, t *flow.Task[item[T, K, R], K]) error {
	n, ok := f.spareBlocked.Get().(*node[blocker[T, K, R]])
	if !ok {
		n = &node[blocker[T, K, R]]{value: blocker[T, K, R]{answer: make(chan error, 1)}}
	}
	n.value.waiter.Task, t.Value.blocker = t, n
	f.blocked.pushLast(n)
	f.queue.Block(&n.value.waiter)
	if f.queue.HasWorker() {
		f.base.balance() // since batches now stop filling, and time alone may admit t
	}
	f.base.parked.hasten(f.blocked.len)
	crowded := f.blocked.len > 1
	if f.base.unlock(); crowded {
		f.base.giveWay()
	}

	f.base.watchInsider(ctx, func() bool {
		n.value.insider = f.blocked.has(n)
		return n.value.insider
	})
	err := f.awaitAnswer(ctx, n)
	lost := n.value.lost
	n.value = blocker[T, K, R]{answer: n.value.answer}
	f.spareBlocked.Put(n)
	lost.drop(f.base)
	return err
}

func (f *Flow[T, K, R]) awaitAnswer(ctx context.Context, n *node[blocker[T, K, R]]) error {
	if ended := ctx.Done(); ended != nil {
		select {
		case err := <-n.value.answer:
			return err
		case <-ended:
		}
		// If it has an answer by now the task may be running, so that outranks the end of ctx.
		err := ctx.Err()
		f.change(func() {
			if f.blocked.has(n) {
				f.turnAway(n, err)
			}
		})
	}
	return <-n.value.answer
}

// unblock admits one blocked submitter, and reports whether it could.
func (f *Flow[T, K, R]) unblock() bool {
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
	n.value.lost = f.adopt(t, admitted)
	if onWall && admitted.Value.runs == 0 {
		f.retime(admitted) // since the wall clock may have stepped while its submitter waited
	}
	n.value.answer <- nil
	f.timeHolds = true
	return true
}
