package flowpool

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// A task that keeps failing never ends, and any number of others may merge into it meanwhile. If it
// listed all their futures, those that the user has thrown away would pile up. So a merged future is
// listed only while something needs the pool to find it: a context that can end, or a waiter. One
// proxy stands in the list for all the others, and they read their outcome from that.

// merger is what a task needs once a future has merged into it. The pool's lock guards it.
type merger[T, K, R any] struct {
	proxy  *proxy[T, K, R] // nil while every future is listed
	wanted wantedTimes     // in a scheduled pool
}

// proxy is a ticket and a future that stand for some unlisted ones.
type proxy[T, K, R any] struct {
	ticket    Submission[T, K, R]
	future    poolimpl.Future[R]
	members   int
	scheduled int             // those of the members that came from Schedule
	into      *proxy[T, K, R] // has taken over its members, if its task has merged into another
}

// current returns the proxy that stands for the members of p now.
func (p *proxy[T, K, R]) current() *proxy[T, K, R] {
	for p.into != nil {
		p = p.into
	}
	return p
}

// add makes p stand for more futures, or for fewer if the numbers are negative.
func (p *proxy[T, K, R]) add(members, scheduled int) {
	p.members += members
	p.scheduled += scheduled
	p.future.Origin = poolimpl.Submitted
	if p.scheduled > 0 {
		p.future.Origin = poolimpl.Scheduled // so that a failure is reported
	}
}

// addTicket makes p stand for t if change is 1, or no longer if it is -1.
func (p *proxy[T, K, R]) addTicket(t *Submission[T, K, R], change int) {
	if t.future.Origin == poolimpl.Scheduled {
		p.add(change, change)
	} else {
		p.add(change, 0)
	}
}

// proxyOf returns the proxy of a merged task, for the caller to add to.
func (f *Dispatcher[T, K, R]) proxyOf(t *flowqueue.Task[item[T, K, R], K]) *proxy[T, K, R] {
	m := t.Value.merger
	if m.proxy == nil {
		m.proxy = &proxy[T, K, R]{}
		m.proxy.ticket.flow, m.proxy.ticket.future = f, &m.proxy.future
		m.proxy.ticket.join(t)
	}
	return m.proxy
}

// unlist leaves t to the proxy of its task, if that has merged and nothing needs to find t.
func (t *Submission[T, K, R]) unlist() {
	task := t.task
	if task == nil || task.Value.merger == nil {
		return
	}
	if t.ended != nil || t.waiters > 0 || t.future.Origin.IsInternal() {
		return
	}
	if task.Value.givenUp {
		return // only t's own future knows that Cancel has made a failure no loss
	}
	t.proxy = t.flow.proxyOf(task)
	t.proxy.addTicket(t, 1)
	t.leave()
}

// relist puts t back in the list of its task, if a proxy stands for it, unless
// the task has ended.
func (t *Submission[T, K, R]) relist() {
	if t.proxy == nil {
		return
	}
	p := t.proxy.current()
	task := p.ticket.task
	if task == nil {
		return
	}
	t.proxy = nil
	t.join(task)
	p.addTicket(t, -1)
	if p.members == 0 {
		p.ticket.leave()
		task.Value.merger.proxy = nil
	}
}

// watch keeps t listed for one more waiter, and returns the future that will have its outcome. That
// is the proxy's if the task has already ended without t.
func (t *Submission[T, K, R]) watch() *poolimpl.Future[R] {
	t.flow.base.Lock()
	defer t.flow.base.Unlock()
	t.relist()
	if t.proxy != nil {
		return &t.proxy.current().future
	}
	t.waiters++
	return t.future
}

// Get implements Get for a future in a pool whose tasks merge.
func (t *Submission[T, K, R]) Get(ctx context.Context) (R, error) {
	if t.future.IsSettled() {
		return t.future.Get(ctx)
	}
	future := t.watch()
	result, err := future.Get(ctx)
	if future == t.future && !future.IsSettled() {
		t.flow.base.Lock()
		defer t.flow.base.Unlock()
		t.waiters--
		t.unlist()
	}
	return result, err
}

// Done implements Done for a future in a pool whose tasks merge. The future then stays listed, since the
// user may keep the channel alone.
func (t *Submission[T, K, R]) Done() <-chan struct{} {
	if t.future.IsSettled() {
		return t.future.Done()
	}
	return t.watch().Done()
}
