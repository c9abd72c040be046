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

// mergeState is what a task needs once a future has merged into it. The pool's lock guards it.
type mergeState[T, K, R any] struct {
	proxy  *proxy[T, K, R] // nil while every future is listed
	wanted wantedTimes     // in a scheduled pool
}

// proxy is a submission and a future that stand for some unlisted ones.
type proxy[T, K, R any] struct {
	submission Submission[T, K, R]
	future     poolimpl.Future[R]
	members    int
	scheduled  int             // those of the members that came from Schedule
	into       *proxy[T, K, R] // has taken over its members, if its task has merged into another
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

// addSubmission makes p stand for t if change is 1, or no longer if it is -1.
func (p *proxy[T, K, R]) addSubmission(t *Submission[T, K, R], change int) {
	if t.future.Origin == poolimpl.Scheduled {
		p.add(change, change)
	} else {
		p.add(change, 0)
	}
}

// proxyOf returns the proxy of a merged task, for the caller to add to.
func (f *Dispatcher[T, K, R]) proxyOf(t *flowqueue.Task[item[T, K, R], K]) *proxy[T, K, R] {
	m := t.Value.mergeState
	if m.proxy == nil {
		m.proxy = &proxy[T, K, R]{}
		m.proxy.submission.flow, m.proxy.submission.future = f, &m.proxy.future
		m.proxy.submission.join(t)
	}
	return m.proxy
}

// moveToProxy leaves t to the proxy of its task, if that has merged and nothing needs to find t.
func (t *Submission[T, K, R]) moveToProxy() {
	task := t.task
	if task == nil || task.Value.mergeState == nil {
		return
	}
	if t.ctxDone != nil || t.waiters > 0 || t.future.Origin.IsInternal() {
		return
	}
	if task.Value.givenUp {
		return // only t's own future knows that Cancel has made a failure no loss
	}
	t.proxy = t.flow.proxyOf(task)
	t.proxy.addSubmission(t, 1)
	t.leave()
}

// takeFromProxy puts t back in the list of its task, if a proxy stands for it, unless
// the task has ended.
func (t *Submission[T, K, R]) takeFromProxy() {
	if t.proxy == nil {
		return
	}
	p := t.proxy.current()
	task := p.submission.task
	if task == nil {
		return
	}
	t.proxy = nil
	t.join(task)
	p.addSubmission(t, -1)
	if p.members == 0 {
		p.submission.leave()
		task.Value.mergeState.proxy = nil
	}
}

// addWaiter keeps t listed for one more waiter, and returns the future that will have its outcome. That
// is the proxy's if the task has already ended without t.
func (t *Submission[T, K, R]) addWaiter() *poolimpl.Future[R] {
	t.flow.base.Lock()
	defer t.flow.base.Unlock()
	t.takeFromProxy()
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
	future := t.addWaiter()
	result, err := future.Get(ctx)
	if future == t.future && !future.IsSettled() {
		t.flow.base.Lock()
		defer t.flow.base.Unlock()
		t.waiters--
		t.moveToProxy()
	}
	return result, err
}

// Done implements Done for a future in a pool whose tasks merge. The future then stays listed, since the
// user may keep the channel alone.
func (t *Submission[T, K, R]) Done() <-chan struct{} {
	if t.future.IsSettled() {
		return t.future.Done()
	}
	return t.addWaiter().Done()
}
