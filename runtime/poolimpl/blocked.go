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
	// onLeave hears that a submitter which has been passed over is about to leave the line.
	onLeave func(*list.Node[Submitter[J]])
}

func (b *Blocked[J]) serve(l *Lifecycle) { b.life = l }

func (b *Blocked[J]) remove(n *list.Node[Submitter[J]]) {
	if n.Value.Behind != nil {
		b.onLeave(n)
	}
	if b.waiting.Remove(n); n.Value.insider {
		b.life.InsiderLeft()
	}
}

// Submitter is one who waits for room.
type Submitter[J any] struct {
	Job     J
	answer  chan error
	insider bool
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

// WaitAndUnlock joins the line, releases mu, and waits for an answer or the end
// of ctx.
func (b *Blocked[J]) WaitAndUnlock(ctx context.Context, mu *Mutex, job *J) error {
	n, ok := b.spare.Get().(*list.Node[Submitter[J]])
	if !ok {
		n = &list.Node[Submitter[J]]{Value: Submitter[J]{answer: make(chan error, 1)}}
	}
	n.Value.Job = *job
	b.waiting.PushLast(n)
	b.life.UnlockToWait(ctx, b.waiting.Len, mu.Unlock, func() bool {
		n.Value.insider = b.waiting.Has(n)
		return n.Value.insider
	})
	var err error
	if ctx.Done() == nil {
		err = <-n.Value.answer
	} else {
		err = b.awaitAnswer(ctx, mu, n)
	}
	n.Value = Submitter[J]{answer: n.Value.answer}
	b.spare.Put(n)
	return err
}

func (b *Blocked[J]) awaitAnswer(ctx context.Context, mu *Mutex, n *list.Node[Submitter[J]]) error {
	select {
	case err := <-n.Value.answer:
		return err
	case <-ctx.Done():
	}
	mu.Lock()
	unanswered := b.waiting.Has(n)
	if unanswered {
		b.remove(n)
	}
	mu.Unlock()
	if unanswered {
		return ctx.Err()
	}
	// The job may be running by now, so the answer outranks the end of ctx.
	return <-n.Value.answer
}

// UnlockToWait follows the arrival of a submitter at the end of a line that now has blocked of them,
// and releases the lock by calling unlock. If ctx is that of one of the pool's own tasks, it calls
// markInsider under the lock. That reports whether the submitter is still blocked, in which case
// InsiderLeft must follow its leaving.
func (l *Lifecycle) UnlockToWait(ctx context.Context, blocked int, unlock func(), markInsider func() bool) {
	l.parked.wakeForBacklog(blocked)
	unlock()
	if blocked > 1 {
		l.spinForContenders()
	}
	l.watchInsider(ctx, markInsider)
}
