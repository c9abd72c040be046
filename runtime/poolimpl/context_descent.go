package poolimpl

import (
	"context"
	"slices"
)

// A call is a descendant of a pool if its context derives from that of one of the pool's handlers, even
// by way of other pools. Those pools are the context's ancestors.

// poolKey stands for one pool, which it may outlive. A context has the value true for the key of each ancestor.
type poolKey struct {
	_ byte // pointers to distinct variables of size zero may be equal
}

// ancestorsKey is the key of all a context's ancestors, as an *Ancestors.
type ancestorsKey struct{}

// maxAncestors is how many pools a set holds: those that joined it last. Without a bound, a task that
// makes a new pool for each successor would keep all their keys.
const maxAncestors = 64

// Ancestors is a set of pools that never changes. Nil is the empty set.
type Ancestors struct{ pools []*poolKey }

// AncestorsOf returns the ancestors of ctx. The pool's lock must be free.
func AncestorsOf(ctx context.Context) *Ancestors {
	if ctx == context.Background() {
		return nil
	}
	ancestors, _ := ctx.Value(ancestorsKey{}).(*Ancestors)
	return ancestors
}

func (a *Ancestors) has(pool *poolKey) bool { return a != nil && slices.Contains(a.pools, pool) }

// Union returns the pools that are in either set. It allocates only if other adds to a set that is not empty.
func (a *Ancestors) Union(other *Ancestors) *Ancestors {
	if a == nil || a == other {
		return other
	}
	if other == nil || !slices.ContainsFunc(other.pools, func(pool *poolKey) bool { return !a.has(pool) }) {
		return a
	}
	pools := slices.DeleteFunc(slices.Clone(a.pools), other.has)
	pools = append(pools, other.pools...)
	return &Ancestors{pools: pools[max(len(pools)-maxAncestors, 0):]}
}

func (a *Ancestors) without(pool *poolKey) *Ancestors {
	if !a.has(pool) {
		return a
	}
	if len(a.pools) == 1 {
		return nil
	}
	return &Ancestors{pools: slices.DeleteFunc(slices.Clone(a.pools), func(other *poolKey) bool { return other == pool })}
}

// Context returns a context that has these ancestors, and no values.
func (a *Ancestors) Context() context.Context {
	if a == nil {
		return context.Background()
	}
	return &descentContext{Context: context.Background(), ancestors: a}
}

// descentContext has the given ancestors in place of those of its parent.
type descentContext struct {
	context.Context
	ancestors *Ancestors
}

func (c *descentContext) Value(key any) any {
	switch key := key.(type) {
	case *poolKey:
		return c.ancestors.has(key)
	case ancestorsKey:
		return c.ancestors
	}
	return c.Context.Value(key)
}

// IsAncestorOf reports whether a call with ctx is a descendant of r's pool. The pool's lock must be free.
func (r *Root) IsAncestorOf(ctx context.Context) bool {
	if ctx == context.Background() {
		return false
	}
	descends, _ := ctx.Value(r.key).(bool)
	return descends
}

// WithDescent returns a context with which a call is a descendant of r's pool, or else is not.
func (r *Root) WithDescent(ctx context.Context, descends bool) context.Context {
	ancestors := AncestorsOf(ctx)
	if descends {
		return &descentContext{Context: ctx, ancestors: ancestors.Union(r.self)}
	}
	return &descentContext{Context: ctx, ancestors: ancestors.without(r.key)}
}
