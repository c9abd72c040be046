package poolimpl

import (
	"context"
	"reflect"
	"slices"
	"time"
)

// A task has the values of its submitter's context, and so keeps that context alive. If each run
// submits the next with a context derived from its own, the chain of contexts would grow for ever.
// So the pool rebuilds such a chain without the layers that only cancel, and without the values
// that a newer one hides.

// meanChainLength is how many tasks a chain without delays grows by, on average, before it is rebuilt.
// It is prime, so that contexts at regular distances in memory do not all escape being picked.
const meanChainLength = 61

// shortenSometimes rebuilds the values of one in meanChainLength new contexts, which spares the rest
// the cost of ShortenChain. It picks by the context's address: a count would have to be shared among
// the workers, and a random number would add a sixth to the cost of a tiny task.
func (c *detached) shortenSometimes() {
	if reflect.ValueOf(c).Pointer()%meanChainLength == 0 {
		c.values = c.root.ShortenChain(c.values, false)
	}
}

// ShortenChain returns a context that has the values of ctx and little else, if ctx comes from a run.
// It is for a task of r's pool. withoutHook leaves out what hooks.before added to that run.
func (r *Root) ShortenChain(ctx context.Context, withoutHook bool) context.Context {
	if ctx.Value(ownerKey{}) == nil {
		return ctx
	}
	values := valuesOnly(ctx, withoutHook)
	if others := AncestorsOf(ctx).without(r.key); others != nil {
		return &descentContext{Context: values, ancestors: others}
	}
	return values
}

// valuesOnly is ShortenChain, and leaves out the ancestors too.
func valuesOnly(ctx context.Context, withoutHook bool) context.Context {
	var values []valueLayer // newest first
	for {
		switch c := ctx.(type) {
		case *Context:
			ctx = &c.detached
		case *detached:
			withoutHook = false // what lies beneath is the submitter's, whoever added it
			ctx = c.values
		case *descentContext:
			ctx = c.Context
		case *timeoutContext:
			ctx = c.untimed
		case *attemptContext:
			ctx = c.Context
		case *postRunContext:
			ctx = c.run
		case *BulkContext:
			ctx = c.Context
		case *beforeHookContext:
			if withoutHook {
				ctx = c.original
			} else {
				ctx = c.Context
			}
		default:
			parent, layer := unwrapStandard(ctx)
			if parent == nil {
				return withLayers(values, ctx)
			}
			if layer.IsValid() && !slices.ContainsFunc(values, layer.hasKeyOf) {
				values = append(values, layer)
			}
			ctx = parent
		}
	}
}

// Package context has no way to ask for a context's parent, so this takes reflection. A type that
// is not one of these, or whose fields are not as expected, is kept with all that lies beneath it.
var valueType, cancelType, deadlineType, withoutCancelType = standardContextTypes()

func standardContextTypes() (value, cancel, deadline, withoutCancel reflect.Type) {
	withValue := context.WithValue(context.Background(), ownerKey{}, nil)
	withCancel, stop := context.WithCancel(context.Background())
	defer stop()
	withDeadline, stop := context.WithDeadline(context.Background(), time.Time{})
	defer stop()
	value = reflect.TypeOf(withValue)
	cancel = reflect.TypeOf(withCancel)
	deadline = reflect.TypeOf(withDeadline)
	withoutCancel = reflect.TypeOf(context.WithoutCancel(withValue))
	return value, cancel, deadline, withoutCancel
}

// valueLayer is the struct behind a context that context.WithValue returned.
type valueLayer struct{ reflect.Value }

// unwrapStandard returns the parent of a context that package context has derived, or else nil.
// The layer is valid only if ctx adds a value.
func unwrapStandard(ctx context.Context) (parent context.Context, layer valueLayer) {
	var field reflect.Value
	switch reflect.TypeOf(ctx) {
	case valueType:
		layer = valueLayer{reflect.ValueOf(ctx).Elem()}
		field = layer.FieldByName("Context")
	case cancelType, deadlineType:
		field = reflect.ValueOf(ctx).Elem().FieldByName("Context")
	case withoutCancelType:
		field = onlyField(reflect.ValueOf(ctx))
	}
	if !field.IsValid() {
		return nil, valueLayer{}
	}
	parent, _ = field.Interface().(context.Context)
	return parent, layer
}

// onlyField returns a copy of the field of a struct that has just one, even if that is not exported.
func onlyField(value reflect.Value) reflect.Value {
	if value.Kind() != reflect.Struct || value.NumField() != 1 {
		return reflect.Value{}
	}
	clone := reflect.New(value.Type()).Elem()
	clone.Set(value)
	field := clone.Field(0)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func (l valueLayer) hasKeyOf(other valueLayer) bool {
	key := l.FieldByName("key")
	return key.IsValid() && key.Comparable() && key.Equal(other.FieldByName("key"))
}

// withLayers returns parent with copies of the layers on top, the first of them outermost.
func withLayers(layers []valueLayer, parent context.Context) context.Context {
	for _, layer := range slices.Backward(layers) {
		clone := reflect.New(layer.Type())
		clone.Elem().Set(layer.Value)
		clone.Elem().FieldByName("Context").Set(reflect.ValueOf(parent))
		parent = clone.Interface().(context.Context)
	}
	return parent
}
