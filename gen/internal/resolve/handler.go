package resolve

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/poolgen/poolgen/spec"
)

func (r *poolResolver) resolveHandler(task, state parameter) *Func {
	pool := r.pool.Spec
	want := signature{key: "handler", context: true, params: present(state, task), result: r.result, err: optional}

	if pool.Kind == spec.ForkJoin {
		if !pool.Handler.IsSet() {
			r.failf(pool.Key.Pos, "a fork/join pool needs a handler: add `handler` with a function that takes (*%s, %s)", pool.Names.Scope, pool.Task.Value)
			return nil
		}
		scope := types.NewPointer(r.pkg().Scope().Lookup(pool.Names.Scope).Type())
		want.context = false // a timeout reaches the handler through the scope
		want.params = present(parameter{typ: scope}, task)
		return r.function(pool.Handler, want)
	}
	if r.batches() {
		want = want.forBatch()
	}

	var handler *Func
	taskFunc, taskIsFunc := task.typ.Underlying().(*types.Signature)
	switch {
	case pool.Handler.IsSet():
		handler = r.function(pool.Handler, want)
	case !taskIsFunc:
		handler = &Func{Form: Passed, TakesContext: true, ReturnsError: true}
	case r.typesFailed:
		return nil // the error in the types has been reported
	case r.batches():
		r.failf(pool.Task.Pos, "with no handler the task is called itself, so there is nothing to give a batch to: add `handler` with a %s, or remove batch", r.showWanted(want))
	default:
		want.params = present(state)
		handler = want.match(taskFunc)
		if handler == nil {
			r.failf(pool.Task.Pos, "with no handler the task is called itself, but it does not fit: found %s, wanted %s%s",
				r.showFound(taskFunc), r.showWanted(want), r.resultHint(taskFunc, want))
			return nil
		}
		handler.Form = TaskItself
		// A function type that is written out in the spec cannot change unless the spec does.
		if task.typ != taskFunc {
			r.recordType(handler, nil, taskFunc, want)
		}
	}
	if handler != nil {
		r.checkHandler(handler)
	}
	return handler
}

// checkHandler refuses the keys that need an optional part which the handler lacks.
func (r *poolResolver) checkHandler(handler *Func) {
	pool := r.pool.Spec
	if pool.Timeout.Value != 0 && !handler.TakesContext {
		r.failf(pool.Timeout.Pos, "timeout has no effect unless the handler takes a ctx: make context.Context its first parameter, or remove timeout")
	}
	if handler.ReturnsError {
		return
	}
	if pool.Flow.Retry.Attempts > 0 {
		r.refuseWithoutError("retry", handler)
	}
	if pool.Flow.Breaker.Failures > 0 {
		r.refuseWithoutError("breaker", handler)
	}
	if pool.Flow.PerKey.Breaker.Failures > 0 {
		r.refuseWithoutError("per_key.breaker", handler)
	}
}

// refuseWithoutError reports a key that acts on errors, for a handler that returns none.
func (r *poolResolver) refuseWithoutError(key string, handler *Func) {
	pool := r.pool.Spec
	if handler.Form == TaskItself {
		r.failf(pool.Task.Pos, "%[1]s has no effect unless the task returns an error: make error its last result, or remove %[1]s", key)
	} else {
		r.failf(pool.Handler.Pos, "%[1]s has no effect unless the handler returns an error: make error the last result of %[2]s, or remove %[1]s", key, oneLine(pool.Handler.Value))
	}
}

func (r *poolResolver) batches() bool { return r.pool.Spec.Flow.Batch.Size != 0 }

// forBatch turns the signature of a handler, whose last parameter is the task,
// into that of a handler of batches.
func (want signature) forBatch() signature {
	last := len(want.params) - 1
	want.params = append(slices.Clone(want.params[:last]), parameter{typ: types.NewSlice(want.params[last].typ)})
	if want.result != nil {
		want.result = types.NewSlice(want.result)
	}
	return want
}

// handlerHint ends the message for a function that does not fit, if it is a
// handler that would fit another spec.
func (r *poolResolver) handlerHint(found *types.Signature, want signature) string {
	if want.key != "handler" {
		return ""
	}
	params := typesOf(found.Params())
	if len(params) > 0 && !found.Variadic() && r.pool.Spec.Kind != spec.ForkJoin {
		last := params[len(params)-1]
		slice := types.NewSlice(r.task)
		takesOne := types.AssignableTo(r.task, last)
		takesMany := types.AssignableTo(slice, last)
		switch {
		case r.batches() && takesOne && !takesMany:
			return fmt.Sprintf("; it takes one task, so make it take %s, or remove batch", r.show(slice))
		case !r.batches() && takesMany && !takesOne && r.pool.Spec.Kind == spec.Executor:
			return fmt.Sprintf("; it takes a slice of tasks, so add `batch: 100` or another size, or make it take one %s", r.show(r.task))
		}
	}
	return r.resultHint(found, want)
}

// resultHint ends the message for a handler that would fit if the spec had a result.
func (r *poolResolver) resultHint(found *types.Signature, want signature) string {
	if want.result != nil || found.Results().Len() == 0 {
		return ""
	}
	want.result = found.Results().At(0).Type()
	if want.match(found) == nil {
		return ""
	}
	result := want.result
	if r.batches() {
		if types.AssignableTo(result, types.NewSlice(errorType)) {
			return "; to fail single tasks, declare the result as error and return a pools.BatchErrors"
		}
		slice, ok := types.Unalias(result).(*types.Slice)
		if !ok {
			return ""
		}
		result = slice.Elem()
	}
	if types.AssignableTo(result, errorType) {
		return ""
	}
	return fmt.Sprintf("; add `result: %q`", r.show(result))
}
