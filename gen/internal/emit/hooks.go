package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/resolve"
)

// hooks writes the methods that call the hooks. The worker loop calls the methods that take a
// worker, and the runtime calls the others.
func (a *adapters) hooks() {
	pool := a.pool
	if a.batches() {
		a.hooksAroundBatch()
	} else {
		a.hooksAroundTask()
	}
	if f := pool.Retry; f != nil {
		delay := jen.Id(a.delay).Id(a.names.enginePackage("time")).Dot("Duration")
		a.callback("onRetry", f, []jen.Code{a.errParam(), delay}, jen.Id(a.err), jen.Id(a.delay))
	}
	if f := pool.Error; f != nil && pool.Spec.IsFlow() {
		a.callback("onFailure", f, []jen.Code{a.errParam()}, jen.Id(a.err))
	} else if f != nil {
		a.workerMethod("onError", "", a.call(f, arguments{ctx: a.contextAfterRun, task: a.worker("task"), rest: []jen.Code{a.worker("err")}}))
	}
	if f := pool.Drop; f != nil {
		a.method("onDrop", []jen.Code{a.taskParam(), a.errParam()}, "",
			a.call(f, arguments{task: jen.Id(a.task), rest: []jen.Code{jen.Id(a.err)}}))
	}
	if f := pool.Reject; f != nil {
		a.callback("onReject", f, nil)
	}
	if f := pool.Terminated; f != nil {
		a.method("onTerminated", nil, "", a.call(f, arguments{}))
	}
}

func (a *adapters) hooksAroundTask() {
	if f := a.pool.Before; f != nil {
		call := a.call(f, arguments{ctx: a.taskContext, task: a.worker("task")})
		if f.ReturnsContext {
			call = a.worker("ctx").Op("=").Id(a.names.enginePackage("poolimpl")).Dot("WithBeforeHook").Call(a.taskContext(), call)
		}
		a.workerMethod("before", "", call)
	}
	if f := a.pool.After; f != nil {
		outcome := []jen.Code{jen.Id(a.err)}
		if a.pool.Result != nil {
			outcome = slices.Insert(outcome, 0, jen.Code(a.worker("result")))
		}
		a.method("after", []jen.Code{a.workerParam(), a.errParam()}, "",
			a.call(f, arguments{ctx: a.contextAfterRun, task: a.worker("task"), rest: outcome}))
	}
}

func (a *adapters) hooksAroundBatch() {
	if f := a.pool.Before; f != nil {
		a.callback("beforeEach", f, nil)
	}
	if f := a.pool.After; f != nil {
		result := "_"
		outcome := []jen.Code{jen.Id(a.err)}
		if a.pool.Result != nil {
			result = a.result
			outcome = []jen.Code{jen.Id(a.result), jen.Id(a.err)}
		}
		a.callback("afterEach", f, []jen.Code{jen.Id(result).Id(a.names.name("xPoolResult")), a.errParam()}, outcome...)
	}
}

// callback writes a method that takes a ctx, a task and params, and calls f with rest after the task.
func (a *adapters) callback(name string, f *resolve.Func, params []jen.Code, rest ...jen.Code) {
	ctxName := "_"
	if f.TakesContext {
		ctxName = a.ctx
	}
	ctx := func() jen.Code { return jen.Id(ctxName) }
	body := a.call(f, arguments{ctx: ctx, task: jen.Id(a.task), rest: rest})
	var results string
	if f.ReturnsError {
		body = jen.Return(body)
		results = a.names.name("error")
	}
	ctxParam := jen.Id(ctxName).Id(a.names.enginePackage("context")).Dot("Context")
	a.method(name, append([]jen.Code{ctxParam, a.taskParam()}, params...), results, body)
}

// contextAfterRun returns the context for a hook that follows a run.
func (a *adapters) contextAfterRun() jen.Code {
	return jen.Id(a.names.enginePackage("poolimpl")).Dot("HookContext").Call(a.taskContext())
}
