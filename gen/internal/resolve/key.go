package resolve

import (
	"fmt"
	"go/types"

	"github.com/poolgen/poolgen/spec"
)

// resolveKey resolves queue.by and the type that it returns.
func (r *poolResolver) resolveKey(want signature) {
	queue := r.pool.Spec.Queue
	if !queue.By.IsSet() && (queue.Kind == spec.Keyed || queue.Kind == spec.Priority) {
		r.useTaskAsKey(queue.Kind)
		return
	}
	by, found := r.functionAndType(queue.By, want)
	if by == nil {
		return
	}
	key := found.Results().At(0).Type()
	if problem := r.keyProblem(key, queue.Kind); problem != "" {
		r.failf(queue.By.Pos, "queue.by gives %s, %s", r.show(key), problem)
		return
	}
	r.pool.By = by
	r.pool.KeyCompares = needsCompare(key, queue.Kind)
	r.pool.Key, r.pool.ConvertKey = r.spellKey(key, want.key, queue.By.Pos)
}

// spellKey spells the type that the function under specKey gives. If the package cannot name that
// type, spellKey gives its underlying basic type and sets convert, or else reports an error at pos.
func (r *poolResolver) spellKey(key types.Type, specKey string, pos spec.Pos) (spelling Expr, convert bool) {
	if spelling = r.spellType(key); spelling != nil {
		return spelling, false
	}
	if basic, ok := key.Underlying().(*types.Basic); ok && !r.pool.KeyCompares {
		spelling = r.spellType(basic)
	}
	if spelling == nil {
		r.failf(pos, "%s gives %s, which this package cannot name: return an exported or a basic type, or list a package with an alias of it under imports", specKey, r.show(key))
	}
	return spelling, spelling != nil
}

// useTaskAsKey makes the task its own key or priority, for a queue that has no queue.by.
func (r *poolResolver) useTaskAsKey(kind spec.QueueKind) {
	problem := r.keyProblem(r.task, kind)
	if problem == "" {
		r.pool.Key = r.pool.Task
		r.pool.KeyCompares = needsCompare(r.task, kind)
		return
	}
	role, example := "key", "Job.Account"
	if kind == spec.Priority {
		role, example = "priority", "Job.Rank"
	}
	r.failf(r.pool.Spec.Task.Pos, "with no queue.by the %[1]s is the task itself, %[2]s, %[3]s; add the function, method or field that gives a task's %[1]s, as in `queue: {kind: %[4]s, by: %[5]s}`",
		role, r.show(r.task), problem, kind, example)
}

// keyProblem says why a queue cannot use key, or returns the empty string.
func (s *scope) keyProblem(key types.Type, kind spec.QueueKind) string {
	if kind == spec.Priority && !isUnknown(key) {
		return s.priorityProblem(key)
	}
	return s.equalityProblem(key, "a keyed queue")
}

// equalityProblem says why user, a part of the pool, cannot tell whether two keys are the same,
// or returns the empty string.
func (s *scope) equalityProblem(key types.Type, user string) string {
	if isUnknown(key) {
		return ""
	}
	if !types.Comparable(key) {
		return "but " + user + " needs a comparable type"
	}
	part := unreliablePart(key)
	if part == nil {
		return ""
	}
	reason := "but a key cannot hold a float or complex number: NaN never equals itself"
	if types.IsInterface(part) {
		reason = "but a key cannot hold an interface: comparing one can panic"
	}
	if part != key {
		return fmt.Sprintf("which contains %s, %s", s.show(part), reason)
	}
	return reason
}

// unreliablePart returns a float, complex or interface type that takes part in
// comparing values of type t, or nil.
func unreliablePart(t types.Type) types.Type {
	switch under := t.Underlying().(type) {
	case *types.Basic:
		if under.Info()&(types.IsFloat|types.IsComplex) != 0 {
			return t
		}
	case *types.Interface:
		return t
	case *types.Array:
		return unreliablePart(under.Elem())
	case *types.Struct:
		for field := range under.Fields() {
			if part := unreliablePart(field.Type()); part != nil {
				return part
			}
		}
	}
	return nil
}
