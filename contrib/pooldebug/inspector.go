package pooldebug

import (
	"reflect"
	"strings"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// inspector calls the methods that inspect: true gives a pool. Their signatures have the type
// of the task in them, so no interface covers all pools, and this takes reflection.
type inspector struct {
	runningMethod reflect.Value // func() []pools.Run[T]
	waitingMethod reflect.Value // func(limit int) []T
}

// newInspector returns nil if pool lacks the methods. It checks their signatures,
// since a pool without inspect may have methods of the user's under those names.
func newInspector(pool Pool) *inspector {
	running := reflect.ValueOf(pool).MethodByName("Running")
	waiting := reflect.ValueOf(pool).MethodByName("Waiting")
	if !returnsSlice(running) || running.Type().NumIn() != 0 || !isRun(running.Type().Out(0).Elem()) {
		return nil
	}
	if !returnsSlice(waiting) || waiting.Type().NumIn() != 1 || waiting.Type().In(0) != reflect.TypeFor[int]() {
		return nil
	}
	return &inspector{runningMethod: running, waitingMethod: waiting}
}

func returnsSlice(method reflect.Value) bool {
	return method.IsValid() && method.Type().NumOut() == 1 && method.Type().Out(0).Kind() == reflect.Slice
}

func isRun(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[pools.Run[any]]().PkgPath() && strings.HasPrefix(t.Name(), "Run[")
}

// running returns up to limit of the pool's runs, the longest first.
func (in *inspector) running(limit int) []pools.Run[any] {
	all := in.runningMethod.Call(nil)[0]
	runs := make([]pools.Run[any], min(all.Len(), limit))
	for i := range runs {
		runs[i].Task = all.Index(i).FieldByName("Task").Interface()
		runs[i].Started = all.Index(i).FieldByName("Started").Interface().(time.Time)
	}
	return runs
}

// waiting returns up to limit of the pool's queued tasks, the next first.
func (in *inspector) waiting(limit int) []any {
	all := in.waitingMethod.Call([]reflect.Value{reflect.ValueOf(limit)})[0]
	tasks := make([]any, all.Len())
	for i := range tasks {
		tasks[i] = all.Index(i).Interface()
	}
	return tasks
}
