package flowpool

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flowqueue"
	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// A task that keeps failing may never end, and any number of others may merge into it meanwhile. If it
// listed all their futures, those that the user has thrown away would pile up. So a merged future is
// listed only while something needs the pool to find it: a context that can end, or a waiter. One
// proxy stands in the list for all the others, and they read their outcome from that.

// mergeState is what a task needs once a future has merged into it. The pool's lock guards it.
type mergeState[T, K, R any] struct {
	proxy *proxy[T, K, R] // nil while every future is listed
	// lentTo is the one of its futures by which it may have borrowed a place.
	lentTo *poolimpl.Promise
	wanted wantedTimes // the due times that its submitters asked for; only in a scheduled pool
}

// proxy is a submission and a future that stand for some unlisted ones.
type proxy[T, K, R any] struct {
	submission Submission[T, K, R]
	future     poolimpl.Future[R]
	members    int             // how many futures it stands for
	scheduled  int             // those of the members that came from Schedule
	into       *proxy[T, K, R] // the proxy that took over its members when its task merged into another, or nil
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

// addSubmission makes p stand for s if change is 1, or no longer if it is -1.
func (p *proxy[T, K, R]) addSubmission(s *Submission[T, K, R], change int) {
	if s.future.Origin == poolimpl.Scheduled {
		p.add(change, change)
	} else {
		p.add(change, 0)
	}
}

// proxyOf returns the proxy of a merged task, and makes it if need be. The caller must add a member.
func (f *Dispatcher[T, K, R]) proxyOf(t *flowqueue.Task[item[T, K, R], K]) *proxy[T, K, R] {
	m := t.Value.mergeState
	if m.proxy == nil {
		m.proxy = &proxy[T, K, R]{}
		m.proxy.submission.flow = f
		m.proxy.submission.future = &m.proxy.future
		m.proxy.submission.join(t)
	}
	return m.proxy
}

// moveToProxy leaves s to the proxy of its task, if that has merged and nothing needs to find s.
func (s *Submission[T, K, R]) moveToProxy() {
	task := s.task
	if task == nil || task.Value.mergeState == nil {
		return
	}
	if s.ctxDone != nil || s.waiters > 0 || s.wait != nil || s.future.Origin.IsInternal() {
		return
	}
	if task.Value.givenUp {
		return // Cancel has noted on the future of s that Close must not report a failure. A proxy would lose that.
	}
	s.proxy = s.flow.proxyOf(task)
	s.proxy.addSubmission(s, 1)
	s.leave()
}

// moveAllToProxy calls moveToProxy for each submission of a task.
func (it *item[T, K, R]) moveAllToProxy() {
	for s := it.submissions; s != nil; {
		next := s.next
		if it.mergeState != nil && (it.mergeState.proxy == nil || s != &it.mergeState.proxy.submission) {
			s.moveToProxy()
		}
		s = next
	}
}

// takeFromProxy puts s back in the list of its task, if a proxy stands for it, unless
// the task has ended.
func (s *Submission[T, K, R]) takeFromProxy() {
	if s.proxy == nil {
		return
	}
	p := s.proxy.current()
	task := p.submission.task
	if task == nil {
		return
	}
	s.proxy = nil
	s.join(task)
	p.addSubmission(s, -1)
	if p.members == 0 {
		p.submission.leave()
		task.Value.mergeState.proxy = nil
	}
}

// addWaiter keeps s listed for one more waiter, and returns the future that will have its outcome. That
// is the proxy's if the task has already ended without s.
func (s *Submission[T, K, R]) addWaiter() *poolimpl.Future[R] {
	s.flow.base.Lock()
	defer s.flow.base.Unlock()
	s.takeFromProxy()
	if s.proxy != nil {
		return &s.proxy.current().future
	}
	s.waiters++
	return s.future
}

// Get implements Get for a future in a pool whose tasks merge. owner is the generated future.
func (s *Submission[T, K, R]) Get(ctx context.Context, owner poolimpl.Canceler) (R, error) {
	pool := &s.flow.base.Lifecycle
	if s.future.IsSettled() {
		return s.future.Get(ctx, pool, owner)
	}
	future := s.addWaiter()
	result, err := future.Get(ctx, pool, owner)
	gaveUpWaiting := future == s.future && !future.IsSettled()
	if gaveUpWaiting {
		s.flow.base.Lock()
		defer s.flow.base.Unlock()
		s.waiters--
		s.moveToProxy()
	}
	return result, err
}

// Done implements Done for a future in a pool whose tasks merge. The future then stays listed, since the
// user may keep the channel alone.
func (s *Submission[T, K, R]) Done() <-chan struct{} {
	if s.future.IsSettled() {
		return s.future.Done()
	}
	return s.addWaiter().Done()
}
