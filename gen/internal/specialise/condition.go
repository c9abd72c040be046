package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// fold returns the value of a condition, if the variant decides it.
func (w *writer) fold(e ast.Expr) (value, known bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name == "true", isBool(w.objectOf(e))
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			value, known = w.fold(e.X)
			return !value, known
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return w.foldLogical(e.Op, e.X, e.Y)
		}
	case *ast.CallExpr:
		if value, known = w.evalOptionCall(e); known {
			return value, true
		}
		if seam := w.memberOf(e.Fun, "seam"); seam != nil && returnsBool(seam) {
			if operands, ok := w.returnedExpressions(seam); ok {
				return w.foldLogical(token.LOR, operands...)
			}
		}
	}
	return false, false
}

func isBool(obj types.Object) bool {
	return obj == types.Universe.Lookup("true") || obj == types.Universe.Lookup("false")
}

// evalOptionCall answers a call of an option, empty or emptyBut.
func (w *writer) evalOptionCall(call *ast.CallExpr) (value, known bool) {
	switch option := w.memberOf(call.Fun, "opt"); {
	case option != nil:
		return w.Options[option.Name()], true
	case w.denotes(call.Fun, "empty"):
		return len(w.activeBodies(w.seamAt(call.Args[0]))) == 0, true
	case w.denotes(call.Fun, "emptyBut"):
		bodies := w.activeBodies(w.seamAt(call.Args[0]))
		for _, ignored := range call.Args[1:] {
			bodies = slices.DeleteFunc(bodies, func(p *seamBody) bool { return p.layer == w.layerNamed(ignored) })
		}
		return len(bodies) == 0, true
	}
	return false, false
}

// foldLogical is constant for operands that && or || joins.
func (w *writer) foldLogical(op token.Token, operands ...ast.Expr) (value, known bool) {
	decisive := op == token.LOR
	var open []ast.Expr
	for _, operand := range operands {
		if value, known := w.fold(operand); !known {
			open = append(open, operand)
		} else if value == decisive {
			for _, earlier := range open {
				w.noteDropped(earlier)
			}
			return decisive, true
		}
	}
	return !decisive, len(open) == 0
}

// noteDropped is told of an expression that would have been evaluated, and is left out. An effect is
// no fault yet, since what it is for may still come alive.
func (w *writer) noteDropped(e ast.Expr) {
	if !w.isPure(e) {
		w.dropped[w.decl] = e
	}
}

// isPure reports whether evaluating e does nothing but yield a value.
func (w *writer) isPure(e ast.Expr) bool {
	pure := true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			pure = pure && n.Op != token.ARROW
		case *ast.CallExpr:
			pure = pure && w.isPureCall(n)
		}
		return pure
	})
	return pure
}

func (w *writer) isPureCall(call *ast.CallExpr) bool {
	if seam := w.memberOf(call.Fun, "seam"); seam != nil {
		operands, ok := w.returnedExpressions(seam)
		return ok && !slices.ContainsFunc(operands, func(e ast.Expr) bool { return !w.isPure(e) })
	}
	_, isQuery := w.evalOptionCall(call)
	_, isConversion := w.objectOf(call.Fun).(*types.TypeName)
	return isQuery || isConversion || w.denotes(call.Fun, "pick") || w.objectOf(call.Fun) == types.Universe.Lookup("len")
}
