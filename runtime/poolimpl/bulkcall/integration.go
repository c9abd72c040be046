package bulkcall

import (
	"github.com/poolgen/poolgen/runtime/internal/marks"
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
	"github.com/poolgen/poolgen/runtime/pools"
)

// integrationPool implements integration.Pool. It reads only the group's pool and context, which
// never change. It is a single pointer, so putting it in an interface allocates nothing.
type integrationPool[T, R any] struct{ group *group[T, R] }

// Integration implements integration.Provider.
func (g *group[T, R]) Integration() integration.Pool[T] { return integrationPool[T, R]{group: g} }

func (p integrationPool[T, R]) pool() *poolimpl.Lifecycle { return &p.group.runner.base.Lifecycle }

func (p integrationPool[T, R]) Keyed() bool { return p.pool().Spec().Keyed }

func (p integrationPool[T, R]) Adapts() bool {
	flow := p.pool().Spec().Flow
	return flow != nil && flow.Adapts()
}

func (p integrationPool[T, R]) ShareRate() integration.RateShare { return p.pool().ShareRate() }

func (p integrationPool[T, R]) BatchSize() int {
	batcher := p.pool().Batcher()
	if batcher == nil {
		return 1
	}
	return batcher.BatchSize()
}

func (p integrationPool[T, R]) FlushBatches() (stop func()) {
	batcher := p.pool().Batcher()
	if batcher == nil {
		return func() {}
	}
	return batcher.FlushAll()
}

func (p integrationPool[T, R]) Submit(task T, attempt int) integration.Task {
	t := &integrationTask[R]{isFlowPool: p.pool().Spec().Flow != nil}
	t.ctx.Context = p.group.ctx
	if !p.pool().Spec().Retries() {
		t.ctx.Attempt = attempt
	}
	t.submission = p.group.runner.submit(&t.ctx, task, poolimpl.Awaited)
	return t
}

// integrationTask implements integration.Task.
type integrationTask[R any] struct {
	ctx        poolimpl.DeliveryContext
	submission submission[R]
	isFlowPool bool
}

func (t *integrationTask[R]) Wait() (integration.Advice, error) {
	t.submission.Join()
	err := t.submission.ReadErr()
	if err == nil {
		return integration.Advice{}, nil
	}
	if t.ctx.Dropped && poolimpl.ErrorIs(err, pools.ErrExpired) {
		return integration.Advice{Expired: true}, err
	}
	return t.adviceIn(err), err
}

// adviceIn returns what pools.Permanent, pools.RetryAfter or pools.Throttled says in err. A flow pool wraps
// such an error in marks.Handled, so that outer pools ignore the advice. This pool's own wrapper is
// removed here, since the queue outside the process has to follow that advice too.
func (t *integrationTask[R]) adviceIn(err error) integration.Advice {
	handled, isHandled := err.(*marks.Handled) //nolint:errorlint // This pool's wrapper is the outermost.
	if isHandled && t.isFlowPool {
		err = handled.Err
	}
	advice, _ := marks.In(err)
	switch {
	case advice.Permanent:
		return integration.Advice{Permanent: true}
	case advice.Pause > 0:
		return integration.Advice{Throttled: true, HasDelay: true, Delay: max(advice.Delay, advice.Pause)}
	default:
		return integration.Advice{HasDelay: advice.HasDelay, Delay: advice.Delay}
	}
}
