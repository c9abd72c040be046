package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// ownerKey is the key of the Root of the pool whose task has a context.
type ownerKey struct{}

// ownValue returns the values that a task does not simply inherit from its submitter, and whether key is for one.
func (c *detached) ownValue(key any) (value any, own bool) {
	switch key := key.(type) {
	case ownerKey:
		return c.root, true
	case *poolKey:
		return true, key == c.root.key
	case ancestorsKey:
		return AncestorsOf(c.values).Union(c.root.self), true
	case hidden.AttemptKey, hidden.SpenderKey, *integration.RunKey:
		return nil, true
	}
	return nil, false
}

// attemptContext is the context of a run that is not its task's first, or that pools.Spend can reach.
type attemptContext struct {
	context.Context
	attempt int
	spender hidden.Spender
}

// WithAttempt returns the context for a run of a task, given the number of that run.
func WithAttempt(ctx context.Context, attempt int) context.Context {
	if attempt == 1 {
		return ctx
	}
	return &attemptContext{Context: ctx, attempt: attempt}
}

// WithSpender is WithAttempt for a run that hears of pools.Spend.
func WithSpender(ctx context.Context, attempt int, spender hidden.Spender) context.Context {
	return &attemptContext{Context: ctx, attempt: attempt, spender: spender}
}

func (c *attemptContext) Value(key any) any {
	switch key.(type) {
	case hidden.AttemptKey:
		return c.attempt
	case hidden.SpenderKey:
		return c.spender
	}
	return c.Context.Value(key)
}

// beforeHookContext is a context that a before hook has made of the original.
type beforeHookContext struct {
	context.Context
	original context.Context
}

// WithBeforeHook returns the context for a run whose before hook has returned fromHook, given ctx.
func WithBeforeHook(ctx, fromHook context.Context) context.Context {
	if fromHook == nil || fromHook == ctx {
		return ctx
	}
	return &beforeHookContext{Context: fromHook, original: ctx}
}

// HookContext returns the context for the hooks that follow a run whose context was
// ctx. It has the same values and ends only with the pool's Stop, so that a hook
// can still record the outcome.
func HookContext(ctx context.Context) context.Context {
	switch c := ctx.(type) {
	case *detached:
		return ctx
	case *timeoutContext:
		return HookContext(c.untimed)
	case *attemptContext:
		return &attemptContext{Context: HookContext(c.Context), attempt: c.attempt, spender: c.spender}
	case *Context:
		return WithAttempt(c.detached.root.Bind(c), FirstAttempt(c.detached.values))
	}
	// A before hook has made it.
	if root, ok := ctx.Value(ownerKey{}).(*Root); ok {
		return &postRunContext{Context: root.Bind(ctx), run: ctx}
	}
	return ctx
}

// postRunContext is the context of the hooks that follow a run whose context a before hook made. It
// keeps the values that belong to that one run, such as its attempt, which Root.Bind hides.
type postRunContext struct {
	context.Context
	run context.Context
}

func (c *postRunContext) Value(key any) any {
	switch key.(type) {
	case hidden.AttemptKey, hidden.SpenderKey, *integration.RunKey:
		return c.run.Value(key)
	}
	return c.Context.Value(key)
}

// DeliveryContext governs a task that comes from a queue outside the process, which may have delivered it before.
type DeliveryContext struct {
	context.Context
	Attempt int  // 0 if the pool counts attempts itself
	Dropped bool // a flow pool has ended the task while it was waiting; set before its future settles
}

// FirstAttempt returns the attempt on which a task that ctx governs starts. Only the direct parent
// counts, so that a handler does not pass its own on to the tasks that it submits.
func FirstAttempt(ctx context.Context) int {
	if fed, ok := ctx.(*DeliveryContext); ok {
		return max(fed.Attempt, 1)
	}
	return 1
}
