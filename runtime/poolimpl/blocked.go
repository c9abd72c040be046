package poolimpl

import (
	"context"
	"sync"
)

// Blocked holds the submitters that wait for room, in arrival order. Each waits
// with its job, so that whoever makes room can admit it before a newcomer passes.
// The pool's lock guards it.
type Blocked[J any] struct {
	waiting list[submitter[J]]
	spare   sync.Pool // per pool, since a channel must not leave its synctest bubble
	life    *Life
	passed  passedOver[J]
}

func (b *Blocked[J]) serve(l *Life) { b.life = l }

func (b *Blocked[J]) remove(n *node[submitter[J]]) {
	if n.value.behind != nil {
		b.passed.remove(n)
	}
	if b.waiting.remove(n); n.value.insider {
		b.life.insiders.count--
	}
}

type submitter[J any] struct {
	job     J
	answer  chan error
	insider bool
	kin[J]
}

// Len returns the number of waiting submitters.
func (b *Blocked[J]) Len() int { return b.waiting.len }

// First returns the job that has waited longest. There must be one.
func (b *Blocked[J]) First() *J { return &b.waiting.first.value.job }

// Answer makes the first submitter's WaitAndUnlock return err.
func (b *Blocked[J]) Answer(err error) {
	first := b.waiting.first
	b.remove(first)
	first.value.answer <- err
}

// WaitAndUnlock joins the line, releases mu, and waits for an answer or the end
// of ctx.
func (b *Blocked[J]) WaitAndUnlock(ctx context.Context, mu *Mutex, job *J) error {
	n, ok := b.spare.Get().(*node[submitter[J]])
	if !ok {
		n = &node[submitter[J]]{value: submitter[J]{answer: make(chan error, 1)}}
	}
	n.value.job = *job
	b.waiting.pushLast(n)
	b.life.parked.hasten(b.waiting.len)
	crowded := b.waiting.len > 1
	if mu.Unlock(); crowded {
		mu.giveWay()
	}

	b.life.watchInsider(ctx, func() bool {
		n.value.insider = b.waiting.has(n)
		return n.value.insider
	})
	var err error
	if ctx.Done() == nil {
		err = <-n.value.answer
	} else {
		err = b.awaitAnswer(ctx, mu, n)
	}
	n.value = submitter[J]{answer: n.value.answer}
	b.spare.Put(n)
	return err
}

func (b *Blocked[J]) awaitAnswer(ctx context.Context, mu *Mutex, n *node[submitter[J]]) error {
	select {
	case err := <-n.value.answer:
		return err
	case <-ctx.Done():
	}
	mu.Lock()
	unanswered := b.waiting.has(n)
	if unanswered {
		b.remove(n)
	}
	mu.Unlock()
	if unanswered {
		return ctx.Err()
	}
	// The job may be running by now, so the answer outranks the end of ctx.
	return <-n.value.answer
}
