package specialise

import (
	"go/ast"
	"go/token"
	"slices"
)

// fold evaluates a condition. known is false if its value depends on more than the variant.
func (w *writer) fold(e ast.Expr) (value, known bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		known = w.isPredeclared(e, "true") || w.isPredeclared(e, "false")
		return e.Name == "true", known
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			value, known = w.fold(e.X)
			return !value, known
		}
	case *ast.BinaryExpr:
		if isLogical(e) {
			return w.foldLogical(e.Op, e.X, e.Y)
		}
	case *ast.CallExpr:
		return w.foldCall(e)
	}
	return false, false
}

func (w *writer) foldCall(call *ast.CallExpr) (value, known bool) {
	if value, known := w.evalOptionCall(call); known {
		return value, true
	}
	seam := w.calledSeam(call)
	if seam == nil || !isPredicate(seam) {
		return false, false
	}
	results, ok := w.returnedExpressions(seam)
	if !ok {
		return false, false
	}
	return w.foldLogical(token.LOR, results...)
}

// evalOptionCall evaluates the calls that ask about the variant: opt.X(), empty(&seam.X) and
// emptyBut(&seam.X, layers...). known is false for any other call.
func (w *writer) evalOptionCall(call *ast.CallExpr) (value, known bool) {
	if option := w.selectedFrom(call.Fun, "opt"); option != nil {
		return w.Options[option.Name()], true
	}
	if !w.denotes(call.Fun, "empty") && !w.denotes(call.Fun, "emptyBut") {
		return false, false
	}
	bodies := w.activeBodies(w.seamAt(call.Args[0]))
	for _, ignored := range call.Args[1:] {
		bodies = slices.DeleteFunc(bodies, func(b *seamBody) bool { return b.layer == w.layerNamed(ignored) })
	}
	return len(bodies) == 0, true
}

// foldLogical evaluates operands that are joined by op, which is && or ||.
func (w *writer) foldLogical(op token.Token, operands ...ast.Expr) (value, known bool) {
	// One true operand decides an ||, and one false operand decides an &&.
	deciding := op == token.LOR
	var unknown []ast.Expr
	for _, operand := range operands {
		value, known := w.fold(operand)
		switch {
		case !known:
			unknown = append(unknown, operand)
		case value == deciding:
			// The template evaluates the earlier operands, and the output will not.
			for _, earlier := range unknown {
				w.noteDropped(earlier)
			}
			return deciding, true
		}
	}
	return !deciding, len(unknown) == 0
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }
