package poolimpl

import (
	"context"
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
	if n.Value.insider {
		b.life.insiderLeft()
	}
}

// Submitter is a call that waits for room in the pool.
type Submitter[J any] struct {
	Job     J
	answer  chan error // gets one value, as the submitter leaves the line
	insider bool       // the call comes from one of the pool's own tasks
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

// First returns the job that has waited longest. There must be one.
func (b *Blocked[J]) First() *J { return &b.waiting.First.Value.Job }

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

// WaitAndUnlock joins the line, releases mu, and waits for an answer or the end
// of ctx.
func (b *Blocked[J]) WaitAndUnlock(ctx context.Context, mu *Mutex, job *J) error {
	n := b.Join()
	n.Value.Job = *job
	err := b.Await(ctx, n, mu.Unlock, func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if b.Has(n) {
			b.AnswerTo(n, err)
		}
	})
	b.Recycle(n)
	return err
}

// Join adds a submitter to the end of the line. The caller sets its Job, and then calls Await and Recycle.
func (b *Blocked[J]) Join() *list.Node[Submitter[J]] {
	n, ok := b.spare.Get().(*list.Node[Submitter[J]])
	if !ok {
		n = &list.Node[Submitter[J]]{Value: Submitter[J]{answer: make(chan error, 1)}}
	}
	b.waiting.PushLast(n)
	return n
}

// Await releases the pool's lock by calling unlock, and returns the answer to n. If ctx ends first,
// it calls withdraw, which must take the lock and answer n with err if n is still in the line.
func (b *Blocked[J]) Await(ctx context.Context, n *list.Node[Submitter[J]], unlock func(), withdraw func(err error)) error {
	blocked := b.waiting.Len
	b.life.parked.wakeForBacklog(blocked)
	unlock()
	if blocked > 1 {
		b.life.spinForContenders()
	}
	b.life.watchInsider(ctx, func() bool {
		n.Value.insider = b.waiting.Has(n)
		return n.Value.insider
	})

	if ended := ctx.Done(); ended != nil {
		select {
		case err := <-n.Value.answer:
			return err
		case <-ended:
			// If n has been answered meanwhile its job may be running, so that answer stands.
			withdraw(ctx.Err())
		}
	}
	return <-n.Value.answer
}

// Recycle keeps n for another submitter, once Await has returned. It needs no lock.
func (b *Blocked[J]) Recycle(n *list.Node[Submitter[J]]) {
	n.Value = Submitter[J]{answer: n.Value.answer}
	b.spare.Put(n)
}
