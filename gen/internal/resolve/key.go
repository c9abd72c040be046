package resolve

import (
	"fmt"
	"go/parser"
	"go/types"
	"slices"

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
	if flaw := r.keyFlaw(key, queue.Kind); flaw != "" {
		r.failf(queue.By.Pos, "queue.by gives %s, %s", r.show(key), flaw)
		return
	}
	r.pool.By, r.pool.KeyCompares = by, needsCompare(key, queue.Kind)

	for _, t := range []types.Type{key, types.Unalias(key)} {
		if r.pool.Key = r.spellType(t); r.pool.Key != nil {
			return
		}
	}
	if basic, ok := key.Underlying().(*types.Basic); ok && !r.pool.KeyCompares {
		r.pool.Key, r.pool.ConvertKey = r.spellType(basic), true
	}
	if r.pool.Key == nil {
		r.failf(queue.By.Pos, "queue.by gives %s, which this package cannot name: return an exported or a basic type", r.show(key))
	}
}

// useTaskAsKey serves a queue without by.
func (r *poolResolver) useTaskAsKey(kind spec.QueueKind) {
	flaw := r.keyFlaw(r.task, kind)
	if flaw == "" {
		r.pool.Key, r.pool.KeyCompares = r.pool.Task, needsCompare(r.task, kind)
		return
	}
	role, example := "key", "Job.Account"
	if kind == spec.Priority {
		role, example = "priority", "Job.Rank"
	}
	r.failf(r.pool.Spec.Task.Pos, "with no queue.by the %[1]s is the task itself, %[2]s, %[3]s; add the function, method or field that gives a task's %[1]s, as in `queue: {kind: %[4]s, by: %[5]s}`",
		role, r.show(r.task), flaw, kind, example)
}

// keyFlaw says why a queue cannot use key, or returns the empty string.
func (s *scope) keyFlaw(key types.Type, kind spec.QueueKind) string {
	if isUnknown(key) {
		return ""
	}
	if kind == spec.Priority {
		return s.priorityFlaw(key)
	}
	if !types.Comparable(key) {
		return "but a keyed queue needs a comparable type"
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

// spellType returns t as the package would write it, or nil if it cannot.
func (s *scope) spellType(t types.Type) Expr {
	if !s.canName(t) {
		return nil
	}
	// Numbered qualifiers keep apart the packages that share a name.
	imports := make(map[string]*Import)
	source := types.TypeString(t, func(pkg *types.Package) string {
		if pkg == s.pkg() {
			return ""
		}
		qualifier := fmt.Sprint("p", len(imports))
		imports[qualifier] = s.importOf(pkg.Path(), pkg.Name())
		return qualifier
	})
	syntax, err := parser.ParseExpr(source)
	if err != nil {
		return nil
	}
	return toExpr(syntax, imports)
}

// canName reports whether the package has access to every name in t.
func (s *scope) canName(t types.Type) bool {
	canUse := func(obj types.Object) bool { return obj.Exported() || obj.Pkg() == nil || obj.Pkg() == s.pkg() }
	var parts []types.Type
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid
	case interface { // a named type or an alias
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if pkg := t.Obj().Pkg(); !canUse(t.Obj()) || pkg != nil && !isVisible(pkg.Path(), s.pkg().Path()) {
			return false
		}
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }: // a pointer, array, slice or channel
		parts = []types.Type{t.Elem()}
	case *types.Signature:
		parts = append(typesOf(t.Params()), typesOf(t.Results())...)
	case *types.Struct:
		for field := range t.Fields() {
			if !canUse(field) {
				return false
			}
			parts = append(parts, field.Type())
		}
	case *types.Interface:
		parts = slices.Collect(t.EmbeddedTypes())
		for method := range t.ExplicitMethods() {
			if !canUse(method) {
				return false
			}
			parts = append(parts, method.Type())
		}
	}
	return !slices.ContainsFunc(parts, func(part types.Type) bool { return !s.canName(part) })
}
