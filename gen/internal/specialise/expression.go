package specialise

import (
	"go/ast"
	"go/token"
	"strings"
)

// exprText is an expression as written.
type exprText struct {
	text       string
	precedence int // of its outermost operator
}

func primary(text string) exprText { return exprText{text, token.HighestPrec} }

// under spells p for use under an operator of the given precedence.
func (p exprText) asOperand(precedence int) string {
	if p.precedence < precedence {
		return "(" + p.text + ")"
	}
	return p.text
}

// requiredPrecedence returns the precedence that child needs to stand in parent without parentheses.
func requiredPrecedence(parent ast.Node, child ast.Expr) int {
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		if child == parent.Y {
			return parent.Op.Precedence() + 1
		}
		return parent.Op.Precedence()
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.CallExpr:
		if child.Pos() == parent.Pos() {
			return token.HighestPrec
		}
	}
	return token.LowestPrec
}

func (w *writer) expression(e ast.Expr) exprText {
	switch e := e.(type) {
	case *ast.Ident:
		if value := w.values[w.info.Uses[e]]; value != nil {
			return w.expression(value)
		}
		return primary(w.name(e))
	case *ast.ParenExpr:
		if inner, ok := e.X.(*ast.BinaryExpr); ok && isLogical(inner) {
			return w.expression(inner) // which gets its parentheses back if it still needs them
		}
	case *ast.UnaryExpr, *ast.StarExpr:
		if negation, ok := e.(*ast.UnaryExpr); ok && negation.Op == token.NOT {
			if operand := w.expression(negation.X); operand.precedence == token.UnaryPrec && operand.text[0] == '!' {
				return primary(operand.text[1:]) // a body has brought the second one
			}
		}
		return exprText{w.copyNode(e), token.UnaryPrec}
	case *ast.BinaryExpr:
		if isLogical(e) {
			separator := w.textBetween(e.OpPos+2, e.Y.Pos()) // may break the line
			return w.logical(e, e.Op, separator, e.X, e.Y)
		}
		return exprText{w.copyNode(e), e.Op.Precedence()}
	case *ast.CallExpr:
		return w.call(e)
	case *ast.CompositeLit:
		return primary(w.literal(e))
	case *ast.StructType:
		text, _ := w.fields(e.Fields)
		return primary("struct {" + text + "}")
	case *ast.FuncLit:
		mayExit, cutResults := w.mayExit, w.cutResults
		w.mayExit, w.cutResults = true, nil
		defer func() { w.mayExit, w.cutResults = mayExit, cutResults }()
		return primary(w.copyNode(e.Type) + " " + w.block(e.Body, true))
	}
	return primary(w.copyNode(e))
}

func isLogical(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// logical writes the operands of && or || that the variant leaves open.
func (w *writer) logical(whole ast.Expr, op token.Token, separator string, operands ...ast.Expr) exprText {
	if _, known := w.foldLogical(op, operands...); known {
		w.failf(whole.Pos(), "%s is constant in this variant, so it can only decide an if, a case or a pick", w.textOf(whole))
	}
	var open []exprText
	for _, operand := range operands {
		if _, known := w.fold(operand); !known {
			open = append(open, w.expression(operand))
		}
	}
	if len(open) == 1 {
		return open[0]
	}
	var texts []string
	for _, operand := range open {
		texts = append(texts, operand.asOperand(op.Precedence()))
	}
	return exprText{strings.Join(texts, " "+op.String()+separator), op.Precedence()}
}

func (w *writer) call(call *ast.CallExpr) exprText {
	if _, isQuery := w.evalOptionCall(call); isQuery {
		w.failf(call.Pos(), "%s can only decide an if, a case or a pick", w.textOf(call))
	}
	if seam := w.memberOf(call.Fun, "seam"); seam != nil {
		return w.pasteExpression(call, seam)
	}
	if !w.denotes(call.Fun, "pick") {
		return primary(w.copyNode(call))
	}
	value, known := w.fold(call.Args[0])
	if !known {
		w.failf(call.Pos(), "pick needs a condition on options alone")
	}
	taken, other := call.Args[1], call.Args[2]
	if !value {
		taken, other = other, taken
	}
	w.noteDropped(other)
	return w.expression(taken)
}

// literal leaves out the fields that nothing reads.
func (w *writer) literal(literal *ast.CompositeLit) string {
	var kept []ast.Expr
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && w.isUnreadField(w.objectOf(pair.Key)) {
			w.noteDropped(pair.Value)
		} else {
			kept = append(kept, element)
		}
	}
	if len(kept) == len(literal.Elts) {
		return w.copyNode(literal)
	}
	return w.expression(literal.Type).text + "{" + w.list(kept) + "}"
}

func (w *writer) list(expressions []ast.Expr) string {
	var texts []string
	for _, e := range expressions {
		texts = append(texts, w.expression(e).text)
	}
	return strings.Join(texts, ", ")
}
