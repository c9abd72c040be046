package specialise

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
)

// emittedName matches the package-level names of the templates that become a pool's own.
var emittedName = regexp.MustCompile(`\b(NewXPool|X(Pool|Future|Scope|Fork)|xPool\w+)\b`)

// forbiddenBuiltins are those that a user's package may well declare for itself.
var forbiddenBuiltins = []string{"min", "max", "cap", "clear", "close", "copy", "new"}

// name writes an identifier. Unless id declares it, what id refers to becomes live.
func (w *writer) name(id *ast.Ident) string {
	obj := w.info.Uses[id]
	if obj == nil {
		obj = w.info.Defs[id]
	} else {
		obj = w.replacement(id, obj)
		w.markLive(obj)
	}

	_, isImport := obj.(*types.PkgName)
	switch {
	case obj == nil:
		return id.Name
	case isImport:
		return w.spellUse(Use{Name: id.Name, IsImport: true})
	case isLocal(obj):
		w.locals[w.decl][id.Name] = true
		return id.Name
	case obj.Pkg() != nil && obj.Pkg() != w.pkg:
		return id.Name
	case hasMemberName(obj):
		return w.memberName(id)
	case obj.Pkg() == nil && slices.Contains(forbiddenBuiltins, id.Name):
		w.failf(id.Pos(), "a user's package may declare %s, so the engines do without it", id.Name)
	}
	return w.spellUse(Use{Name: obj.Name()})
}

// hasMemberName reports whether obj is a method or a field with a name of its own. An embedded
// field is named after its type, so it must be renamed along with that.
func hasMemberName(obj types.Object) bool {
	if field, ok := obj.(*types.Var); ok && field.Embedded() {
		return false
	}
	return obj.Parent() == nil
}

// spellUse asks the caller how to spell an import, a package-level name or a predeclared one.
func (w *writer) spellUse(use Use) string {
	if w.spell == nil {
		return use.Name
	}
	if w.inBody {
		use.Locals = w.locals[w.decl]
	}
	return w.spell(use)
}

// memberName writes the name of a field or method. An exported one is API, and never changes.
func (w *writer) memberName(id *ast.Ident) string {
	if w.spell == nil || id.IsExported() {
		return id.Name
	}
	return w.spell(Use{Name: id.Name, IsMember: true})
}

// replacement returns what obj stands for where id uses it. A parameter of a pasted body stands
// for its argument, a stand-in for the type bound to it, and a stand-in's method for that type's.
func (w *writer) replacement(id *ast.Ident, obj types.Object) types.Object {
	// The argument may itself be a parameter of a body further out.
	for w.variableArgs[obj] != nil {
		obj = w.variableArgs[obj]
	}
	for standIn := range w.bindings {
		_, isFunc := obj.(*types.Func)
		if obj == standIn {
			obj = w.boundType(id, standIn)
		} else if isFunc && obj == w.member(standIn, id.Name) {
			obj = w.boundMethod(id, standIn)
		}
	}
	if d := w.declarationOf[obj]; d != nil && !w.includes(d) {
		w.failf(id.Pos(), "this variant lacks %s, which %s declares", id.Name, d.file.name)
	}
	return obj
}

// boundType returns the type that replaces standIn in this variant. id is the use that needs it.
func (w *writer) boundType(id *ast.Ident, standIn types.Object) types.Object {
	bindings := w.bindings[standIn]
	i := slices.IndexFunc(bindings, func(b binding) bool { return w.Options[b.option] })
	if i < 0 {
		w.failf(id.Pos(), "no type is bound to %s in this variant", standIn.Name())
	}
	return bindings[i].chosen
}

// boundMethod returns the method named id of the type that replaces standIn.
func (w *writer) boundMethod(id *ast.Ident, standIn types.Object) types.Object {
	chosen := w.boundType(id, standIn)
	method := w.member(chosen, id.Name)
	if method == nil {
		w.failf(id.Pos(), "%s has no method %s", chosen.Name(), id.Name)
	}
	return method
}
