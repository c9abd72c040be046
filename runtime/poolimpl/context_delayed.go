package poolimpl

import (
	"context"
	"reflect"
	"slices"
	"time"
)

// ScheduledValues returns the values for a task that is scheduled with ctx. series is nil if it runs once.
//
// If the task has a delay and ctx comes from a run, they leave out what the pool and hooks.before
// added to that run. A task that schedules its own next run would otherwise keep every context that
// it has ever had. A handler that calls context.WithTimeout or context.WithValue each time would do
// the same, so the result also leaves out the layers that only cancel, and the values that a newer
// one hides.
func ScheduledValues(ctx context.Context, due Due, series *Series) context.Context {
	isDelayed := due != Due{} || series != nil
	if !isDelayed || ctx == context.Background() || ctx.Value(ownerKey{}) == nil {
		return ctx
	}
	var values []valueLayer // newest first
	withinRun := true
	for {
		switch c := ctx.(type) {
		case *detached, *Context:
			withinRun = false
			ctx = valuesOf(ctx)
		case *timed:
			ctx = c.untimed
		case *attempted:
			ctx = c.Context
		case *aftermath:
			ctx = c.run
		case *bulkCall:
			ctx = c.Context
		case *amended:
			if withinRun {
				ctx = c.original
			} else {
				ctx = c.Context // the run's submitter had these values, so they are passed on
			}
		default:
			parent, layer := unwrapStandard(ctx)
			if parent == nil {
				return stack(values, ctx)
			}
			if layer.IsValid() && !slices.ContainsFunc(values, layer.hasKeyOf) {
				values = append(values, layer)
			}
			ctx = parent
		}
	}
}

// Package context has no way to ask for a context's parent. Its types embed that as the exported
// field Context, which reflection may read and set. A type without that field is kept as it is.
var valueType, cancelType, deadlineType = standardContextTypes()

func standardContextTypes() (value, cancel, deadline reflect.Type) {
	withValue := context.WithValue(context.Background(), ownerKey{}, nil)
	withCancel, stop := context.WithCancel(context.Background())
	defer stop()
	withDeadline, stop := context.WithDeadline(context.Background(), time.Time{})
	defer stop()
	return reflect.TypeOf(withValue), reflect.TypeOf(withCancel), reflect.TypeOf(withDeadline)
}

// valueLayer is the struct behind a context that context.WithValue returned.
type valueLayer struct{ reflect.Value }

// unwrapStandard returns the parent of a context that package context has derived, or else nil.
// The layer is valid only if ctx adds a value.
func unwrapStandard(ctx context.Context) (parent context.Context, layer valueLayer) {
	kind := reflect.TypeOf(ctx)
	if kind != valueType && kind != cancelType && kind != deadlineType {
		return nil, layer
	}
	fields := reflect.ValueOf(ctx).Elem()
	field := fields.FieldByName("Context")
	if !field.IsValid() {
		return nil, layer
	}
	if kind == valueType {
		layer = valueLayer{fields}
	}
	parent, _ = field.Interface().(context.Context)
	return parent, layer
}

func (l valueLayer) hasKeyOf(other valueLayer) bool {
	key := l.FieldByName("key")
	return key.IsValid() && key.Comparable() && key.Equal(other.FieldByName("key"))
}

// stack returns parent with copies of the layers on top, the first of them outermost.
func stack(layers []valueLayer, parent context.Context) context.Context {
	for _, layer := range slices.Backward(layers) {
		clone := reflect.New(layer.Type())
		clone.Elem().Set(layer.Value)
		clone.Elem().FieldByName("Context").Set(reflect.ValueOf(parent))
		parent = clone.Interface().(context.Context)
	}
	return parent
}
