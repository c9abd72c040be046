package specialise

import (
	"go/ast"
	"go/token"
	"strings"
)

// exprText is a written expression. Folding and pasting can change its outermost operator, so
// whether it needs parentheses is decided where it is used.
type exprText struct {
	text       string
	precedence int // that of the outermost operator
}

// primary returns an expression that never needs parentheses.
func primary(text string) exprText { return exprText{text, token.HighestPrec} }

// asOperand returns the text, in parentheses if its operator binds less tightly than required.
func (e exprText) asOperand(required int) string {
	if e.precedence < required {
		return "(" + e.text + ")"
	}
	return e.text
}

// requiredPrecedence returns the precedence that child needs to stand in parent without parentheses.
func requiredPrecedence(parent ast.Node, child ast.Expr) int {
	switch parent := parent.(type) {
	case *ast.BinaryExpr:
		if child == parent.Y {
			return parent.Op.Precedence() + 1 // operators associate to the left
		}
		return parent.Op.Precedence()
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr, *ast.CallExpr:
		// Only the leading operand is exposed, since brackets enclose the others.
		if child.Pos() == parent.Pos() {
			return token.HighestPrec
		}
	}
	return token.LowestPrec
}

func (w *writer) expression(e ast.Expr) exprText {
	switch e := e.(type) {
	case *ast.Ident:
		if argument := w.constantArgs[w.info.Uses[e]]; argument != nil {
			return w.expression(argument)
		}
		return primary(w.name(e))
	case *ast.ParenExpr:
		// Folding may leave a single operand. The parentheses come back if they are still needed.
		if inner, ok := e.X.(*ast.BinaryExpr); ok && isLogical(inner) {
			return w.expression(inner)
		}
	case *ast.UnaryExpr:
		return w.unary(e)
	case *ast.StarExpr:
		return exprText{w.copyNode(e), token.UnaryPrec}
	case *ast.BinaryExpr:
		if isLogical(e) {
			operatorEnd := e.OpPos + token.Pos(len(e.Op.String()))
			return w.logical(e, e.Op, w.textBetween(operatorEnd, e.Y.Pos()), e.X, e.Y)
		}
		return exprText{w.copyNode(e), e.Op.Precedence()}
	case *ast.CallExpr:
		return w.call(e)
	case *ast.CompositeLit:
		return primary(w.compositeLiteral(e))
	case *ast.StructType:
		return primary("struct {" + w.structFields(e.Fields) + "}")
	case *ast.FuncLit:
		return primary(w.functionLiteral(e))
	}
	return primary(w.copyNode(e))
}

// unary cancels the double negation that arises when !seam.X() meets a body that returns !y.
func (w *writer) unary(e *ast.UnaryExpr) exprText {
	if e.Op == token.NOT {
		operand := w.expression(e.X)
		if operand.precedence == token.UnaryPrec && operand.text[0] == '!' {
			return primary(operand.text[1:])
		}
	}
	return exprText{w.copyNode(e), token.UnaryPrec}
}

// functionLiteral sets aside what is known of the enclosing function, since a return or defer
// within the literal concerns only the literal.
func (w *writer) functionLiteral(e *ast.FuncLit) string {
	outerMayExit, outerCutResults := w.mayExit, w.cutResults
	w.mayExit = true
	w.cutResults = nil
	text := w.copyNode(e.Type) + " " + w.block(e.Body, atEnd)
	w.mayExit = outerMayExit
	w.cutResults = outerCutResults
	return text
}

// logical joins with op, which is && or ||, the operands that the variant does not decide.
// spacing follows each operator, and may be a line break. whole is what an error is about.
func (w *writer) logical(whole ast.Expr, op token.Token, spacing string, operands ...ast.Expr) exprText {
	if _, known := w.foldLogical(op, operands...); known {
		w.failf(whole.Pos(), "%s is constant in this variant, so it can only decide an if, a case or a pick", w.textOf(whole))
	}
	var kept []exprText
	for _, operand := range operands {
		if _, known := w.fold(operand); !known {
			kept = append(kept, w.expression(operand))
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	var texts []string
	for _, operand := range kept {
		texts = append(texts, operand.asOperand(op.Precedence()))
	}
	return exprText{strings.Join(texts, " "+op.String()+spacing), op.Precedence()}
}

func (w *writer) call(call *ast.CallExpr) exprText {
	if _, known := w.evalOptionCall(call); known {
		w.failf(call.Pos(), "%s can only decide an if, a case or a pick", w.textOf(call))
	}
	if seam := w.calledSeam(call); seam != nil {
		return w.pasteExpression(call, seam)
	}
	if w.denotes(call.Fun, "pick") {
		return w.pick(call)
	}
	return primary(w.copyNode(call))
}

// pick writes pick(condition, x, y) as x if the condition holds, and otherwise as y.
func (w *writer) pick(call *ast.CallExpr) exprText {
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

// compositeLiteral leaves out the fields that nothing reads, and those for which pick gives nil or false.
func (w *writer) compositeLiteral(literal *ast.CompositeLit) string {
	var kept []ast.Expr
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && w.isNeedless(pair) {
			w.noteDropped(pair.Value)
		} else {
			kept = append(kept, element)
		}
	}
	if len(kept) == len(literal.Elts) {
		return w.copyNode(literal)
	}
	text := w.expression(literal.Type).text + "{"
	if !strings.Contains(w.textOf(literal), "\n") {
		return text + w.expressionList(kept) + "}"
	}
	for _, element := range kept {
		text += "\n" + w.expression(element).text + ","
	}
	if len(kept) > 0 {
		text += "\n"
	}
	return text + "}"
}

// isNeedless reports whether a field of a literal is unread, or only gets its zero value.
func (w *writer) isNeedless(field *ast.KeyValueExpr) bool {
	return w.isUnreadField(w.objectOf(field.Key)) || w.picksZero(field.Value)
}

// picksZero reports whether e is a call of pick that gives nil or false in this variant.
func (w *writer) picksZero(e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok || !w.denotes(call.Fun, "pick") {
		return false
	}
	value, known := w.fold(call.Args[0])
	taken := call.Args[2]
	if value {
		taken = call.Args[1]
	}
	text := w.textOf(taken)
	return known && (text == "nil" || text == "false")
}

func (w *writer) expressionList(list []ast.Expr) string {
	var texts []string
	for _, e := range list {
		texts = append(texts, w.expression(e).text)
	}
	return strings.Join(texts, ", ")
}
