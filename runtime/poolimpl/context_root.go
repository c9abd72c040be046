package poolimpl

import (
	"context"
	"sync"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Root is the cancellation that all of a pool's tasks share.
type Root struct {
	stop       context.Context
	cancel     context.CancelCauseFunc
	background detached
	key        *poolKey
	self       *Ancestors // has only key

	mu sync.Mutex
	// watched has the contexts whose Done channel somebody has asked for. context.AfterFunc could serve,
	// but would cancel them on other goroutines, after Stop has returned.
	watched list.List[cancelable]
}

// Init prepares r for use.
func (r *Root) Init() {
	r.stop, r.cancel = context.WithCancelCause(context.Background())
	r.key = &poolKey{}
	r.self = &Ancestors{pools: []*poolKey{r.key}}
	r.background = detached{values: context.Background(), root: r}
}

// Stop cancels every context made from r, with the cause pools.ErrShutdown.
func (r *Root) Stop() {
	r.cancel(pools.ErrShutdown)
	for {
		r.mu.Lock()
		n := r.watched.First
		r.mu.Unlock()
		if n == nil {
			return
		}
		r.release(n, pools.ErrShutdown)
	}
}

// Context returns a context that has no values and ends with Stop.
func (r *Root) Context() context.Context { return &r.background }

// Bind returns a context that has the values of ctx and ends only with Stop.
func (r *Root) Bind(ctx context.Context) context.Context {
	values := r.ValuesOf(ctx)
	// The comparison cannot panic: it looks at the types first.
	if values == context.Background() {
		return &r.background
	}
	bound := &detached{values: values, root: r}
	bound.shortenSometimes()
	return bound
}

// watch returns a standard context that ends with parent or with Stop. It must be released in the end.
func (r *Root) watch(parent context.Context) *list.Node[cancelable] {
	if r.stop.Err() != nil {
		// If parent has ended too, nobody knows which came first. Stop has a promised cause.
		parent = context.WithoutCancel(parent)
	}
	n := &list.Node[cancelable]{}
	n.Value.ctx, n.Value.cancel = context.WithCancelCause(parent)
	r.mu.Lock()
	r.watched.PushLast(n)
	r.mu.Unlock()
	if r.stop.Err() != nil {
		r.release(n, pools.ErrShutdown)
	}
	return n
}

// release cancels a context that watch has returned, and forgets it.
func (r *Root) release(n *list.Node[cancelable], cause error) {
	n.Value.cancel(cause)
	r.mu.Lock()
	if r.watched.Has(n) {
		r.watched.Remove(n)
	}
	r.mu.Unlock()
}
