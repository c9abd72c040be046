package resolve

import (
	"go/build/constraint"
	"go/types"

	"github.com/poolgen/poolgen/spec"
)

// poolResolver resolves one pool of a spec.
type poolResolver struct {
	*scope
	pool *Pool

	task, result, state types.Type // nil where the pool has none
	receiver            *receiver  // nil until a method needs one

	needs []constraint.Expr // the builds that have each method that the pool calls

	failed      bool // the pool has an error, and will not be generated
	typesFailed bool // one of its types has an error, so functions can be looked up but not matched
}

func (s *scope) resolve() *Package {
	s.declareQualifiers()
	pkg := &Package{
		Spec:     s.file,
		Name:     s.folder.name,
		Declared: s.folder.declared,
		Methods:  s.folder.methods,
		Runtime:  s.module.runtimes[s.file],
	}
	var resolved []*poolResolver
	for _, pool := range s.file.Pools {
		r := &poolResolver{scope: s, pool: &Pool{Spec: pool}}
		r.resolveTypes()
		r.qualifyTaskMembers()
		r.resolveFunctions()
		if !r.failed {
			pkg.Pools = append(pkg.Pools, r.pool)
			resolved = append(resolved, r)
		}
	}
	s.constrain(resolved)
	return pkg
}

// failf reports an error that keeps the pool from being generated.
func (r *poolResolver) failf(pos spec.Pos, format string, args ...any) {
	r.failed = true
	r.errorf(pos, format, args...)
}

func (r *poolResolver) resolveTypes() {
	p := r.pool
	r.task, p.Task = r.resolveType(p.Spec.Task)
	p.LargeTask = !fitsChannel(r.task)
	r.result, p.Result = r.resolveType(p.Spec.Result)
	r.state, p.State = r.resolveType(p.Spec.Workers.State)
}

// resolveType returns nil for an absent key and the invalid type after an error.
func (r *poolResolver) resolveType(text spec.Text) (types.Type, Expr) {
	if !text.IsSet() {
		return nil, nil
	}
	if e := r.expressions[text]; e != nil {
		if t := r.typeOf(e, e.syntax); t != nil {
			return t, e.spell(e.syntax)
		}
	}
	r.failed = true
	r.typesFailed = true
	return types.Typ[types.Invalid], nil
}

// resolveFunctions matches each function that the pool names with the signature that its key prescribes.
func (r *poolResolver) resolveFunctions() {
	p := r.pool
	workers, hooks := p.Spec.Workers, p.Spec.Hooks
	task := parameter{typ: r.task, method: TaskMethod}
	state := parameter{typ: r.state, method: StateMethod}
	result := parameter{typ: r.result}
	failure := parameter{typ: errorType}

	p.Handler = r.resolveHandler(task, state)
	p.Start = r.function(workers.Start, signature{key: "workers.start", context: true, result: r.state, err: optional})
	p.Stop = r.function(workers.Stop, signature{key: "workers.stop", params: present(state), err: optional})
	p.Before = r.function(hooks.Before, signature{key: "hooks.before", context: true, params: present(task), mayReturnContext: true})
	if p.Before != nil && p.Before.ReturnsContext && r.batches() {
		r.failf(hooks.Before.Pos, "hooks.before %s returns a context, but the tasks of a batch share one: remove that result, or batch", oneLine(hooks.Before.Value))
	}
	p.After = r.function(hooks.After, signature{key: "hooks.after", context: true, params: present(task, result, failure)})
	p.Error = r.function(hooks.Error, signature{key: "hooks.error", context: true, params: present(task, failure)})
	p.Drop = r.function(hooks.Drop, signature{key: "hooks.drop", params: present(task, failure)})
	p.Reject = r.function(hooks.Reject, signature{key: "hooks.reject", context: true, params: present(task), err: required})
	p.Retry = r.function(hooks.Retry, signature{key: "hooks.retry", context: true, params: present(task, failure, parameter{typ: durationType})})
	p.Terminated = r.function(hooks.Terminated, signature{key: "hooks.terminated"})
	r.resolveKey(signature{key: "queue.by", params: present(task), anyResult: "K"})
	r.resolveMergeKey(signature{key: "coalesce.by", params: present(task), anyResult: "K"})
	r.resolveWeight(signature{key: "weight.by", params: present(task), anyResult: "integer"})
	if r.receiver != nil {
		p.Receiver = r.receiver.spelling
	}
}
