package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// constant returns the value of a condition, if the variant decides it.
func (w *writer) constant(e ast.Expr) (value, known bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name == "true", isBool(w.objectOf(e))
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			value, known = w.constant(e.X)
			return !value, known
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return w.junction(e.Op, e.X, e.Y)
		}
	case *ast.CallExpr:
		if value, known = w.query(e); known {
			return value, true
		}
		if seam := w.memberOf(e.Fun, "seam"); seam != nil && returnsBool(seam) {
			if operands, ok := w.expressions(seam); ok {
				return w.junction(token.LOR, operands...)
			}
		}
	}
	return false, false
}

func isBool(obj types.Object) bool {
	return obj == types.Universe.Lookup("true") || obj == types.Universe.Lookup("false")
}

// query answers a call of an option, empty or emptyBut.
func (w *writer) query(call *ast.CallExpr) (value, known bool) {
	switch option := w.memberOf(call.Fun, "opt"); {
	case option != nil:
		return w.Options[option.Name()], true
	case w.is(call.Fun, "empty"):
		return len(w.bodies(w.seamAt(call.Args[0]))) == 0, true
	case w.is(call.Fun, "emptyBut"):
		bodies := w.bodies(w.seamAt(call.Args[0]))
		for _, ignored := range call.Args[1:] {
			bodies = slices.DeleteFunc(bodies, func(p *plug) bool { return p.layer == w.layerNamed(ignored) })
		}
		return len(bodies) == 0, true
	}
	return false, false
}

// junction is constant for operands that && or || joins.
func (w *writer) junction(op token.Token, operands ...ast.Expr) (value, known bool) {
	decisive := op == token.LOR
	var open []ast.Expr
	for _, operand := range operands {
		if value, known := w.constant(operand); !known {
			open = append(open, operand)
		} else if value == decisive {
			for _, earlier := range open {
				w.drop(earlier)
			}
			return decisive, true
		}
	}
	return !decisive, len(open) == 0
}

// drop is told of an expression that would have been evaluated, and is left out. An effect is
// no fault yet, since what it is for may still come alive.
func (w *writer) drop(e ast.Expr) {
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
		operands, ok := w.expressions(seam)
		return ok && !slices.ContainsFunc(operands, func(e ast.Expr) bool { return !w.isPure(e) })
	}
	_, isQuery := w.query(call)
	_, isConversion := w.objectOf(call.Fun).(*types.TypeName)
	return isQuery || isConversion || w.is(call.Fun, "pick") || w.objectOf(call.Fun) == types.Universe.Lookup("len")
}
