package poolimpl

import (
	"context"
	"reflect"
)

// A call is a descendant of a pool if its context derives from that of one of the pool's handlers, even
// by way of other pools. Such a context has the value true for the pool's key.

// poolKey is the context key of one pool. It does not point to the pool, which it may outlive.
type poolKey struct {
	_ byte // pointers to distinct variables of size zero may be equal
}

// maxAncestors is how many pools a rebuilt chain of contexts remembers: the latest that it has passed
// through. Without a bound, a task that makes a new pool for each successor would keep all their keys.
const maxAncestors = 64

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
	return context.WithValue(ctx, r.key, descends)
}

// descentLayer returns what a rebuilt chain has in place of a context of r's pool.
func (r *Root) descentLayer() valueLayer {
	_, layer := unwrapStandard(r.WithDescent(context.Background(), true))
	return layer
}

// isDescent reports whether the key of l is that of a pool.
func (l valueLayer) isDescent() bool {
	key := l.FieldByName("key")
	return key.IsValid() && key.Elem().Type() == reflect.TypeFor[*poolKey]()
}
