package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// isLive reports whether anything reads obj so far. If not, it arranges for the current
// declaration to be written again should that change.
func (w *writer) isLive(obj types.Object) bool {
	if w.live[obj] {
		return true
	}
	if !slices.Contains(w.omittedBy[obj], w.decl) {
		w.omittedBy[obj] = append(w.omittedBy[obj], w.decl)
	}
	return false
}

// isUnreadField reports whether obj is a field that can be cut because nothing reads it.
func (w *writer) isUnreadField(obj types.Object) bool {
	field, ok := obj.(*types.Var)
	if !ok || !field.IsField() {
		return false
	}
	alwaysKept := field.Embedded() || field.Exported() || field.Name() == "_"
	return !alwaysKept && !w.isLive(field)
}

// isUnread reports whether a write to target can be cut: it is a local variable or a field that
// nothing reads, or a named result that the variant lacks.
func (w *writer) isUnread(target ast.Expr) bool {
	if selector, ok := target.(*ast.SelectorExpr); ok {
		return w.isUnreadField(w.info.Uses[selector.Sel]) && w.isPure(selector.X)
	}
	v, ok := w.objectOf(target).(*types.Var)
	if !ok || v.Name() == "_" {
		return false
	}
	if v.Kind() == types.ResultVar && w.cutResults != nil {
		results := w.decl.object.(*types.Func).Signature().Results()
		i := slices.Index(slices.Collect(results.Variables()), v)
		return i >= 0 && w.cutResults[i]
	}
	return v.Kind() == types.LocalVar && !w.isLive(v)
}

// declaresOnlyUnread reports whether s can be cut: nothing reads its variables, and their
// initial values have no effects.
func (w *writer) declaresOnlyUnread(s *ast.DeclStmt) bool {
	for _, spec := range s.Decl.(*ast.GenDecl).Specs {
		variables, ok := spec.(*ast.ValueSpec)
		if !ok {
			return false
		}
		for _, name := range variables.Names {
			if !w.isUnread(name) {
				return false
			}
		}
		if !w.arePure(variables.Values) {
			return false
		}
	}
	return true
}

// noteDropped records that the variant leaves out an expression which the template evaluates.
// An effect is not an error yet: the field that it sets may become live, and bring it back.
func (w *writer) noteDropped(e ast.Expr) {
	if !w.isPure(e) {
		w.droppedEffect[w.decl] = e
	}
}

// isPure reports whether evaluating e does nothing but yield a value.
func (w *writer) isPure(e ast.Expr) bool {
	pure := true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false // its body does not run here
		case *ast.UnaryExpr:
			pure = pure && n.Op != token.ARROW
		case *ast.CallExpr:
			pure = pure && w.isPureCall(n)
		}
		return pure
	})
	return pure
}

func (w *writer) arePure(list []ast.Expr) bool {
	for _, e := range list {
		if !w.isPure(e) {
			return false
		}
	}
	return true
}

// isPureCall reports whether the call itself is known to have no effects, whatever its arguments do.
func (w *writer) isPureCall(call *ast.CallExpr) bool {
	if seam := w.calledSeam(call); seam != nil {
		results, ok := w.returnedExpressions(seam)
		return ok && w.arePure(results)
	}
	if _, known := w.evalOptionCall(call); known {
		return true
	}
	_, isConversion := w.objectOf(call.Fun).(*types.TypeName)
	return isConversion || w.denotes(call.Fun, "pick") || w.isPredeclared(call.Fun, "len")
}
