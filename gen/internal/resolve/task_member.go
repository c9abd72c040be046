package resolve

import (
	"go/ast"
	"go/types"

	"github.com/poolgen/poolgen/spec"
)

// qualifyTaskMembers replaces a by such as Host with Job.Host, where it names a method or field of
// the task. The later stages then cannot tell the two spellings apart.
func (r *poolResolver) qualifyTaskMembers() {
	pool := *r.pool.Spec // a spec may be resolved again for another target
	for _, by := range []*spec.Text{&pool.Queue.By, &pool.Flow.Coalesce.By, &pool.Flow.Weight.By} {
		e := r.expressions[*by]
		if e == nil {
			continue
		}
		name, isBare := e.syntax.(*ast.Ident)
		switch {
		case !isBare || r.mayBeFunction(name.Name):
		case isUnknown(r.task) && r.typesFailed:
			*by = spec.Text{} // the task has the error, and may well have this member
		case r.taskHas(name.Name):
			*by = r.selectFromTask(name, by.Pos)
		}
	}
	r.pool.Spec = &pool
}

// mayBeFunction reports whether the package has a function of this name, or a variable that holds
// one. A name that only other builds declare counts, so that by means the same in all.
func (s *scope) mayBeFunction(name string) bool {
	switch obj := s.pkg().Scope().Lookup(name).(type) {
	case nil:
		return len(s.folder.builds.names[name]) > 0
	case *types.TypeName:
		return false
	default:
		_, isFunction := obj.Type().Underlying().(*types.Signature)
		return isFunction || isUnknown(obj.Type())
	}
}

func (r *poolResolver) taskHas(name string) bool {
	member, _, _ := types.LookupFieldOrMethod(r.task, addressable, r.pkg(), name)
	return member != nil
}

// selectFromTask adds the expression that selects member from the task's type, or from the type
// that it points to, and returns its text.
func (r *poolResolver) selectFromTask(member *ast.Ident, pos spec.Pos) spec.Text {
	task := r.expressions[r.pool.Spec.Task]
	owner := task.syntax
	if pointer, ok := owner.(*ast.StarExpr); ok {
		owner = ast.Unparen(pointer.X)
	}
	selector := &ast.SelectorExpr{X: owner, Sel: member}
	text := spec.Text{Value: task.spell(selector).String(), Pos: pos}
	r.expressions[text] = &expression{text: text, syntax: selector, imports: task.imports}
	return text
}
