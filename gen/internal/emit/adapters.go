package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/specialise"
	"github.com/poolgen/poolgen/spec"
)

// adapters are the methods through which the engine calls the functions that the spec
// names. They give the engine one signature for each, whatever the user's is.
type adapters struct {
	names *namer
	pool  *resolve.Pool

	methods []jen.Code
	fields  []specialise.Field // the engine's fields that the methods use, which must not be cut

	// These are the names of the methods' parameters, chosen not to shadow the user's functions.
	p, w, s, ctx, task, result, err, delay string
}

// arguments are the values that a function of the spec may be given, in this order.
// The ctx is left out for a function that takes none, so it is made on demand.
type arguments struct {
	ctx         func() jen.Code
	state, task jen.Code
	rest        []jen.Code
}

func newAdapters(names *namer, pool *resolve.Pool) *adapters {
	a := &adapters{names: names, pool: pool}
	a.nameParameters()
	if pool.Spec.Kind == spec.ForkJoin {
		a.forkHandler()
	} else {
		a.handler()
	}
	a.workers()
	a.hooks()
	a.keysAndWeight()
	return a
}

// keysAndWeight writes the methods that give a task's key or priority, what it merges by, and its weight.
func (a *adapters) keysAndWeight() {
	pool := a.pool
	if pool.Key != nil {
		key := a.selection(pool.By)
		if pool.ConvertKey {
			key = jen.Id(a.keyConverter("xPoolBasicKey", pool.Key)).Call(key)
		}
		a.method("keyOf", []jen.Code{a.taskParam()}, a.names.name("xPoolKey"), jen.Return(key))
	}
	if pool.MergeKey != nil {
		key := a.selection(pool.MergeBy)
		if pool.ConvertMergeKey {
			key = jen.Id(a.keyConverter("xPoolBasicMergeKey", pool.MergeKey)).Call(key)
		}
		a.method("mergeKeyOf", []jen.Code{a.taskParam()}, a.names.expr(pool.MergeKey), jen.Return(key))
	}
	if pool.Weigh != nil {
		flowpool := a.names.enginePackage("flowpool")
		weight := jen.Id(flowpool).Dot("WeightOf").Call(a.selection(pool.Weigh))
		a.method("weigh", []jen.Code{a.taskParam()}, flowpool+".Weight", jen.Return(weight))
	}
}

// selection returns what by gives for the task, or the task itself if by is nil.
func (a *adapters) selection(by *resolve.Func) *jen.Statement {
	task := jen.Id(a.task)
	if by == nil {
		return task
	}
	return a.call(by, arguments{task: task})
}

// keyConverter declares a function that gives a key its underlying type, and returns its name.
// A plain conversion would go on compiling, and truncate, if the key became a float.
func (a *adapters) keyConverter(templateName string, underlying resolve.Expr) string {
	name := a.names.declare(templateName)
	basic := a.names.expr(underlying)
	converter := fmt.Sprintf("func %s[K ~%s](key K) %[2]s { return %[2]s(key) }", name, basic)
	a.methods = append(a.methods, jen.Line().Id(converter).Line())
	return name
}

func (a *adapters) nameParameters() {
	var taken []string
	for _, f := range a.pool.Funcs() {
		if f.Form == resolve.Plain {
			taken = append(taken, identifiers(a.names.expr(f.Name))...)
		}
	}
	free := func(name string) string {
		for slices.Contains(taken, name) {
			name += "_"
		}
		return name
	}
	a.p = free("p")
	a.w = free("w")
	a.s = free("s")
	a.ctx = free("ctx")
	a.task = free("task")
	a.result = free("result")
	a.err = free("err")
	a.delay = free("delay")
}

// handler writes the method that calls the handler and stores its outcome in the worker.
func (a *adapters) handler() {
	f := a.pool.Handler
	args := arguments{ctx: a.taskContext, state: a.state()}
	result := "result"
	if a.batches() {
		args.task = a.worker("run").Dot("Batch").Call()
		result = "results"
	} else {
		args.task = a.worker("task")
	}
	call := a.call(f, args)
	var results []jen.Code
	if a.pool.Result != nil {
		results = append(results, a.worker(result))
	}
	if f.ReturnsError {
		a.workerMethod("handle", "", assign(append(results, a.worker("err")), call))
	} else {
		a.workerMethod("handle", "", assign(results, call), a.worker("err").Op("=").Id(a.names.name("nil")))
	}
}

// forkHandler writes the method that calls a fork/join handler. It returns the outcome rather than
// store it in the worker, since forks nest.
func (a *adapters) forkHandler() {
	call := a.call(a.pool.Handler, arguments{state: jen.Id(a.s), task: jen.Id(a.task)})
	nothing := jen.Struct().Values()
	var body []jen.Code
	returnsError := a.pool.Handler.ReturnsError
	switch {
	case a.pool.Result != nil && returnsError:
		body = []jen.Code{jen.Return(call)}
	case a.pool.Result != nil:
		body = []jen.Code{jen.Return(call, nothing)}
	case returnsError:
		body = []jen.Code{jen.Return(nothing, call)}
	default:
		body = []jen.Code{call, jen.Return(nothing, nothing)}
	}
	a.method("compute", []jen.Code{jen.Id(a.s).Op("*").Id(a.names.name("XScope")), a.taskParam()},
		"("+a.names.name("xPoolResult")+", "+a.names.name("xPoolFailure")+")", body...)
}

// workers writes the methods that call workers.start and workers.stop.
func (a *adapters) workers() {
	if f := a.pool.Start; f != nil {
		call := a.call(f, arguments{ctx: func() jen.Code { return a.poolField("base").Dot("Root").Dot("Context").Call() }})
		var results []jen.Code
		if a.pool.State != nil {
			results = append(results, a.state())
		}
		if f.ReturnsError {
			results = append(results, jen.Id(a.err))
			a.workerMethod("start", "("+a.err+" "+a.names.name("error")+")", assign(results, call), jen.Return(jen.Id(a.err)))
		} else {
			a.workerMethod("start", a.names.name("error"), assign(results, call), jen.Return(jen.Id(a.names.name("nil"))))
		}
	}
	if f := a.pool.Stop; f != nil {
		call := a.call(f, arguments{state: a.state()})
		if f.ReturnsError {
			a.workerMethod("stop", a.names.name("error"), jen.Return(call))
		} else {
			a.workerMethod("stop", a.names.name("error"), call, jen.Return(jen.Id(a.names.name("nil"))))
		}
	}
}

func (a *adapters) batches() bool { return a.pool.Spec.Flow.Batch.Size > 0 }

// call returns a call of f. A value that f is a method of drops out of the arguments.
func (a *adapters) call(f *resolve.Func, args arguments) *jen.Statement {
	name := a.names.expr(f.Name)
	var callee *jen.Statement
	switch f.Form {
	case resolve.Plain:
		callee = jen.Id(name)
	case resolve.TaskField:
		return jen.Add(args.task).Dot(name)
	case resolve.TaskMethod:
		callee = jen.Add(args.task).Dot(name)
		args.task = nil
	case resolve.TaskItself:
		callee = jen.Add(args.task)
		args.task = nil
	case resolve.StateMethod:
		callee = jen.Add(a.state()).Dot(name)
		args.state = nil
	case resolve.ReceiverMethod:
		callee = a.poolField("receiver").Dot(name)
	case resolve.Passed:
		callee = a.poolField("handler")
	}
	var ctx jen.Code
	if f.TakesContext {
		ctx = args.ctx()
	}
	// jennifer leaves nil out of a list.
	return callee.Call(append([]jen.Code{ctx, args.state, args.task}, args.rest...)...)
}

func assign(targets []jen.Code, value jen.Code) jen.Code {
	if len(targets) == 0 {
		return value
	}
	return jen.List(targets...).Op("=").Add(value)
}

// method adds a method of the pool.
func (a *adapters) method(name string, params []jen.Code, results string, body ...jen.Code) {
	receiver := jen.Id(a.p).Op("*").Id(a.names.name("XPool"))
	method := jen.Line().Func().Params(receiver).Id(a.names.member(name)).Params(params...).Id(results)
	a.methods = append(a.methods, method.Block(body...).Line())
}

// workerMethod adds a method of the pool whose one parameter is the worker.
func (a *adapters) workerMethod(name, results string, body ...jen.Code) {
	a.method(name, []jen.Code{a.workerParam()}, results, body...)
}

func (a *adapters) workerParam() jen.Code { return jen.Id(a.w).Op("*").Id(a.names.name("xPoolWorker")) }
func (a *adapters) taskParam() jen.Code   { return jen.Id(a.task).Id(a.names.name("xPoolTask")) }
func (a *adapters) errParam() jen.Code    { return jen.Id(a.err).Id(a.names.name("error")) }

// poolField returns a selector for a field of the pool, and keeps that field from being cut.
func (a *adapters) poolField(field string) *jen.Statement {
	a.fields = append(a.fields, specialise.Field{Type: "XPool", Name: field})
	return jen.Id(a.p).Dot(a.names.member(field))
}

// worker returns a selector for a field of the worker, and keeps that field from being cut.
func (a *adapters) worker(field string) *jen.Statement {
	a.fields = append(a.fields, workerField(field))
	return jen.Id(a.w).Dot(a.names.member(field))
}

func (a *adapters) taskContext() jen.Code { return a.worker("ctx") }

// state returns a selector for the worker's state, or nil if the pool has none.
func (a *adapters) state() jen.Code {
	if a.pool.State == nil {
		return nil
	}
	return a.worker("state")
}
