package specialise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
)

// condition is a boolean expression with its options folded in.
type condition struct {
	text       string
	precedence int // of its outermost operator
}

func constant(value bool) condition {
	return condition{strconv.FormatBool(value), token.HighestPrec}
}

func (c condition) is(value bool) bool { return c == constant(value) }

// operand spells c for use under an operator of the given precedence.
func (c condition) operand(precedence int) string {
	if c.precedence < precedence {
		return "(" + c.text + ")"
	}
	return c.text
}

// simplify folds the options in expr. It drops operands that no longer matter, so
// those must have no effects.
func (v Variant) simplify(expr ast.Expr, textOf func(ast.Node) string) condition {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		if value, isOption := v.Options[e.Name]; isOption {
			return constant(value)
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			x := v.simplify(e.X, textOf)
			if x.is(true) || x.is(false) {
				return constant(x.is(false))
			}
			return condition{"!" + x.operand(token.UnaryPrec), token.UnaryPrec}
		}
	case *ast.BinaryExpr:
		precedence := e.Op.Precedence()
		if e.Op != token.LAND && e.Op != token.LOR {
			return condition{textOf(e), precedence}
		}
		x, y := v.simplify(e.X, textOf), v.simplify(e.Y, textOf)
		switch decisive := e.Op == token.LOR; {
		case x.is(decisive) || y.is(decisive):
			return constant(decisive)
		case x.is(!decisive):
			return y
		case y.is(!decisive):
			return x
		}
		return condition{x.operand(precedence) + " " + e.Op.String() + " " + y.operand(precedence), precedence}
	}
	return condition{textOf(ast.Unparen(expr)), token.HighestPrec}
}

// holds evaluates a condition on options alone, as comments spell them.
func (v Variant) holds(text string) bool {
	c := v.simplify(must(parser.ParseExpr(text)), func(n ast.Node) string { return text[n.Pos()-1 : n.End()-1] })
	return must(strconv.ParseBool(strings.TrimSpace(c.text)))
}

// hasOption reports whether an option is among the operands of a boolean expression.
func (v Variant) hasOption(expr ast.Expr) bool {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		_, isOption := v.Options[e.Name]
		return isOption
	case *ast.UnaryExpr:
		return v.hasOption(e.X)
	case *ast.BinaryExpr:
		return v.hasOption(e.X) || v.hasOption(e.Y)
	}
	return false
}
