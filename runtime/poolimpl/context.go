package poolimpl

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/list"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Root is the cancellation that all of a pool's tasks share.
type Root struct {
	stop       context.Context
	cancel     context.CancelCauseFunc
	background detached

	mu sync.Mutex
	// watched has the tasks that someone is listening to. context.AfterFunc could
	// serve, but would cancel them on other goroutines, after Stop has returned.
	watched list.List[cancelable]
}

// Init prepares r for use.
func (r *Root) Init() {
	r.stop, r.cancel = context.WithCancelCause(context.Background())
	r.background = detached{context.Background(), r}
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
	values := ValuesOf(ctx)
	// The comparison cannot panic: it looks at the types first.
	if values == context.Background() {
		return &r.background
	}
	return &detached{shortenSometimes(values), r}
}

// watch returns a trigger that ends with parent or with Stop.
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

func (r *Root) release(n *list.Node[cancelable], cause error) {
	n.Value.cancel(cause)
	r.mu.Lock()
	if r.watched.Has(n) {
		r.watched.Remove(n)
	}
	r.mu.Unlock()
}

// ValuesOf strips the pool's own wrappers, so that a handler which resubmits with
// its ctx builds no chain.
func ValuesOf(ctx context.Context) context.Context {
	for {
		switch c := ctx.(type) {
		case *detached:
			ctx = c.values
		case *Context:
			ctx = c.detached.values
		case *timeoutContext:
			ctx = c.untimed
		case *attemptContext:
			ctx = c.Context
		default:
			return ctx
		}
	}
}

// detached joins a submitter's values to the pool's cancellation.
type detached struct {
	values context.Context
	root   *Root
}

func (*detached) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *detached) Done() <-chan struct{}     { return c.root.stop.Done() }
func (c *detached) Err() error                { return c.root.stop.Err() }

// Value asks the cancelling side first. That is how context.Cause finds the right
// cause, and how a child context attaches itself without a goroutine.
func (c *detached) Value(key any) any {
	if value, own := c.root.ownValue(key); own {
		return value
	}
	if value := c.root.stop.Value(key); value != nil {
		return value
	}
	return c.values.Value(key)
}

// Context is the context of a task that has a future. It lives inside the future,
// and makes a standard cancellable context only once somebody listens.
type Context struct {
	detached    detached
	cancelable  atomic.Pointer[list.Node[cancelable]] // nil, then a watched one or unheard
	inheritsEnd bool
}

type cancelable struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// endedUnwatched is the trigger of every Context that ended before anybody listened.
var endedUnwatched = func() *list.Node[cancelable] {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return &list.Node[cancelable]{Value: cancelable{ctx: ctx}}
}()

// Inherit gives c the values, the deadline and the end of ctx.
func (c *Context) Inherit(ctx context.Context, root *Root) {
	c.detached, c.inheritsEnd = detached{ctx, root}, true
}

// InheritValues gives c only the values of ctx.
func (c *Context) InheritValues(ctx context.Context, root *Root) {
	c.detached = detached{ValuesOf(ctx), root}
}

// InheritsEnd reports whether c was made by Inherit.
func (c *Context) InheritsEnd() bool { return c.inheritsEnd }

// End cancels c, unless it has ended for another reason.
func (c *Context) End() {
	if c.detached.root == nil {
		return // no task has it
	}
	if c.Err() == nil && c.cancelable.CompareAndSwap(nil, endedUnwatched) {
		return
	}
	if n := c.cancelable.Load(); n != endedUnwatched {
		c.detached.root.release(n, nil)
	}
}

func (c *Context) parent() context.Context {
	if c.inheritsEnd {
		return c.detached.values
	}
	return &c.detached
}

func (c *Context) watchedContext() context.Context {
	if c.cancelable.Load() == nil {
		root := c.detached.root
		if n := root.watch(c.parent()); !c.cancelable.CompareAndSwap(nil, n) {
			root.release(n, nil)
		}
	}
	return c.cancelable.Load().Value.ctx
}

// Deadline implements context.Context.
func (c *Context) Deadline() (time.Time, bool) { return c.parent().Deadline() }

// Done implements context.Context.
func (c *Context) Done() <-chan struct{} { return c.watchedContext().Done() }

// Err implements context.Context.
func (c *Context) Err() error {
	if c.cancelable.Load() == nil && c.parent().Err() == nil && c.detached.Err() == nil {
		return nil
	}
	return c.watchedContext().Err()
}

// Value implements context.Context, and asks the cancelling side first.
func (c *Context) Value(key any) any {
	if value, own := c.detached.root.ownValue(key); own {
		if value == nil { // the key is that of the attempt
			return FirstAttempt(c.detached.values)
		}
		return value
	}
	if n := c.cancelable.Load(); n != nil {
		// A watched trigger has asked the parent already.
		if value := n.Value.ctx.Value(key); value != nil || n != endedUnwatched {
			return value
		}
	}
	return c.parent().Value(key)
}

// timeoutContext is a context with the pool's timeout, in a form that can be unwrapped.
type timeoutContext struct {
	context.Context
	untimed context.Context
}

// WithTimeout is context.WithTimeout for a task's context.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	return &timeoutContext{limited, ctx}, cancel
}
