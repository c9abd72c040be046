package poolimpl

import (
	"context"
	"errors"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/list"
)

// Blocked holds the submitters that wait for room, in arrival order. Each waits
// with its job, so that whoever makes room can admit it before a newcomer passes.
// The pool's lock guards it.
type Blocked[J any] struct {
	waiting list.List[Submitter[J]]
	spare   sync.Pool // per pool, since a channel must not leave its synctest bubble
	life    *Lifecycle
	// onLeave is called just before a submitter whose SameKey is set leaves the line.
	onLeave func(*list.Node[Submitter[J]])
}

// Attach names the pool whose submitters b holds. It comes before any of them waits.
func (b *Blocked[J]) Attach(l *Lifecycle) { b.life = l }

func (b *Blocked[J]) remove(n *list.Node[Submitter[J]]) {
	if n.Value.Behind != nil { // Its SameKey is set.
		b.onLeave(n)
	}
	b.waiting.Remove(n)
}

var (
	// errOwnTask is the answer for a submitter that need not wait for room, since the task is the pool's own.
	errOwnTask = errors.New("the task may exceed the limits")
	// errIdentify makes a submitter find out whether its task is that.
	errIdentify = errors.New("the submitter must identify itself")
)

// MayExceed reports whether the answer to a blocked submitter is to submit again, with the policy Exceed.
func MayExceed(answer error) bool {
	return answer == errOwnTask //nolint:errorlint // nothing wraps it
}

// Submitter is a call that waits for room in the pool.
type Submitter[J any] struct {
	Job    J
	answer chan error        // gets one value as the submitter leaves the line, and perhaps errIdentify
	wait   *unidentifiedWait // wakes the submitter with errIdentify
	SameKey[J]
}

// SameKey joins in a ring, by arrival, the submitters that a keyed pool has passed over for one key.
// It is zero for the others. Only package keyedqueue sets it.
type SameKey[J any] struct {
	Ahead, Behind *list.Node[Submitter[J]]
	Serial        uint64
}

// Len returns the number of waiting submitters.
func (b *Blocked[J]) Len() int { return b.waiting.Len }

// AdmitInOrder offers the submitters' jobs to place, longest waiting first, until that refuses one.
func (b *Blocked[J]) AdmitInOrder(place func(*J) bool) {
	if b.waiting.First != nil { // This much is inlined.
		b.admitInOrder(place)
	}
}

func (b *Blocked[J]) admitInOrder(place func(*J) bool) {
	for n := b.waiting.First; n != nil && place(&n.Value.Job); n = b.waiting.First {
		b.AnswerTo(n, nil)
	}
}

// Answer makes the first submitter's WaitAndUnlock return err.
func (b *Blocked[J]) Answer(err error) { b.AnswerTo(b.waiting.First, err) }

// AnswerTo is Answer for any submitter in the line.
func (b *Blocked[J]) AnswerTo(n *list.Node[Submitter[J]], err error) {
	b.remove(n)
	n.Value.answer <- err
}

// Front returns the first submitter, or nil.
func (b *Blocked[J]) Front() *list.Node[Submitter[J]] { return b.waiting.First }

// OnPassedLeaving has onLeave hear of each submitter that has its SameKey set, before that leaves the line.
func (b *Blocked[J]) OnPassedLeaving(onLeave func(*list.Node[Submitter[J]])) { b.onLeave = onLeave }

// Has reports whether a submitter is still in the line, and so has no answer yet.
func (b *Blocked[J]) Has(n *list.Node[Submitter[J]]) bool { return b.waiting.Has(n) }

// WaitAndUnlock joins the line, releases the pool's lock, and waits for an answer or the end of ctx.
func (b *Blocked[J]) WaitAndUnlock(ctx context.Context, job *J) error {
	l := b.life
	n := b.Join()
	n.Value.Job = *job
	err := b.Await(ctx, n, l.Unlock, func(err error) {
		l.Lock()
		defer l.wakeThenUnlock()
		if b.Has(n) {
			b.AnswerTo(n, err)
			l.balance() // The next submitter may fit where this one did not.
		}
	})
	b.Recycle(n)
	return err
}

// Join adds a submitter to the end of the line. The caller sets its Job, and then calls Await and Recycle.
func (b *Blocked[J]) Join() *list.Node[Submitter[J]] {
	n, ok := b.spare.Get().(*list.Node[Submitter[J]])
	if !ok {
		answer := make(chan error, 2)
		wait := &unidentifiedWait{wake: func() { answer <- errIdentify }}
		n = &list.Node[Submitter[J]]{Value: Submitter[J]{answer: answer, wait: wait}}
	}
	b.waiting.PushLast(n)
	return n
}

// Await releases the pool's lock by calling unlock, and returns the answer to n. If ctx ends first, or
// the task is the pool's own, it calls withdraw. That must take the lock, and answer n with err if n is
// still in the line. Await counts a task that is refused as rejected.
func (b *Blocked[J]) Await(ctx context.Context, n *list.Node[Submitter[J]], unlock func(), withdraw func(err error)) error {
	l := b.life
	blocked := b.waiting.Len
	l.parked.wakeForBacklog(blocked)
	unlock()
	if blocked > 1 && !l.Root.IsAncestorOf(ctx) {
		l.spinForContenders()
	}
	answer := errIdentify
	if l.expectsOutsider(ctx) {
		n.Value.wait.begin(l)
		if ctx.Done() == nil {
			answer = <-n.Value.answer // This is await, written out since each return after a sleep is mispredicted.
		} else {
			answer = n.Value.await(ctx, withdraw)
		}
		n.Value.endUnidentified(answer)
	}
	if answer == errIdentify { //nolint:errorlint // nothing wraps it
		if l.IsOwnCall(ctx) {
			withdraw(errOwnTask)
		}
		answer = n.Value.await(ctx, withdraw)
	}
	if answer == nil || MayExceed(answer) {
		return answer
	}
	// Close turns away all who are blocked, since it cannot tell whose tasks it should still accept.
	if IsShutdown(answer) && l.IsOwnCall(ctx) {
		return errOwnTask
	}
	l.Lock()
	defer l.Unlock()
	l.Rejected++
	return answer
}

// await returns the next value that s is sent.
func (s *Submitter[J]) await(ctx context.Context, withdraw func(err error)) error {
	if ended := ctx.Done(); ended != nil {
		select {
		case err := <-s.answer:
			return err
		case <-ended:
			// If s has been answered meanwhile its job may be running, so that answer stands.
			withdraw(ctx.Err())
		}
	}
	return <-s.answer
}

// endUnidentified follows an unidentified wait, in which s has received a value. If the timer woke s
// first that is errIdentify, and the answer is still to come.
func (s *Submitter[J]) endUnidentified(received error) {
	woken := s.wait.end()
	if woken && received != errIdentify { //nolint:errorlint // nothing wraps it
		<-s.answer // This is errIdentify, which the next submitter must not find.
	}
}

// Recycle keeps n for another submitter, once Await has returned. It needs no lock.
func (b *Blocked[J]) Recycle(n *list.Node[Submitter[J]]) {
	n.Value = Submitter[J]{answer: n.Value.answer, wait: n.Value.wait}
	b.spare.Put(n)
}
