package poolimpl

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/internal/list"
)

// ValuesOf strips the pool's own wrappers, so that a handler which resubmits with its ctx builds no
// chain. Another pool's context stays, since a call with it is a descendant of that pool.
func (r *Root) ValuesOf(ctx context.Context) context.Context {
	for {
		switch c := ctx.(type) {
		case *detached:
			if c.root != r {
				return c
			}
			ctx = c.values
		case *Context:
			ctx = &c.detached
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
	if value, own := c.ownValue(key); own {
		return value
	}
	if value := c.root.stop.Value(key); value != nil {
		return value
	}
	return c.values.Value(key)
}

// Context is the context of a task that has a future. It lives inside the future,
// and makes a standard cancellable context only once somebody asks for its Done channel.
type Context struct {
	detached    detached
	cancelable  atomic.Pointer[list.Node[cancelable]] // nil until somebody watches c, or c ends
	inheritsEnd bool                                  // c ends with the context that it has its values from
}

// cancelable is a standard context with the function that ends it.
type cancelable struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// endedUnwatched stands in for the standard context of every Context that ended before it needed one.
var endedUnwatched = func() *list.Node[cancelable] {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return &list.Node[cancelable]{Value: cancelable{ctx: ctx}}
}()

// Inherit gives c the values, the deadline and the end of ctx.
func (c *Context) Inherit(ctx context.Context, root *Root) {
	c.detached = detached{values: ctx, root: root}
	c.inheritsEnd = true
}

// InheritValues gives c only the values of ctx.
func (c *Context) InheritValues(ctx context.Context, root *Root) {
	c.detached = detached{values: root.ValuesOf(ctx), root: root}
}

// InheritsEnd reports whether c was made by Inherit.
func (c *Context) InheritsEnd() bool { return c.inheritsEnd }

// End cancels c, unless it has ended for another reason.
func (c *Context) End() {
	if c.detached.root == nil {
		return // No task has this context.
	}
	if c.Err() == nil && c.cancelable.CompareAndSwap(nil, endedUnwatched) {
		return
	}
	if n := c.cancelable.Load(); n != endedUnwatched {
		c.detached.root.release(n, nil)
	}
}

// parent returns the context that c takes its deadline and its end from.
func (c *Context) parent() context.Context {
	if c.inheritsEnd {
		return c.detached.values
	}
	return &c.detached
}

// watchedContext returns the standard context behind c, and makes it on the first call.
func (c *Context) watchedContext() context.Context {
	if c.cancelable.Load() == nil {
		root := c.detached.root
		n := root.watch(c.parent())
		if !c.cancelable.CompareAndSwap(nil, n) {
			root.release(n, nil) // Another goroutine was first.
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
	if _, isAttempt := key.(hidden.AttemptKey); isAttempt {
		return FirstAttempt(c.detached.values)
	}
	if value, own := c.detached.ownValue(key); own {
		return value
	}
	if n := c.cancelable.Load(); n != nil {
		// A context that came from Root.watch has asked the parent already.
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
	return &timeoutContext{Context: limited, untimed: ctx}, cancel
}
