package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// statement returns nothing for one that the variant lacks. If last is set, nothing follows
// it in the body that it is in.
func (w *writer) statement(s ast.Stmt, last bool) string {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return w.block(s, last)
	case *ast.IfStmt:
		return w.ifStatement(s, last, false)
	case *ast.SwitchStmt:
		if s.Tag == nil {
			return w.switchStatement(s, last)
		}
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			return w.assignment(s)
		}
	case *ast.DeclStmt:
		if w.declaresOnlyUnread(s) {
			return ""
		}
	case *ast.ExprStmt:
		if text, pasted := w.paste(s.X, last); pasted {
			return text
		}
	case *ast.DeferStmt:
		w.checkExit(s)
	case *ast.ReturnStmt:
		w.checkExit(s)
		return w.returnStatement(s, last)
	}
	return w.copyNode(s)
}

func (w *writer) statements(from, to token.Pos, list []ast.Stmt, last bool) (text string, kept int) {
	return lines(w, from, to, list, func(i int) (string, string) { return w.statement(list[i], last && i == len(list)-1), "" })
}

// contents writes a block without its braces.
func (w *writer) contents(b *ast.BlockStmt, last bool) string {
	if text, kept := w.statements(b.Lbrace+1, b.Rbrace, b.List, last); kept > 0 {
		return strings.TrimSpace(text)
	}
	return ""
}

func (w *writer) block(b *ast.BlockStmt, last bool) string { return w.braced(b, w.contents(b, last)) }

func (w *writer) braced(b *ast.BlockStmt, contents string) string {
	if strings.Contains(w.textOf(b)+contents, "\n") || strings.Contains(contents, "//") {
		if rest := w.textBetween(b.Lbrace+1, w.trailingEnd(b.Lbrace+1)); strings.Contains(rest, "//") {
			return "{ " + contents + "\n}" // which begins with the comment on the brace
		}
		return "{\n" + contents + "\n}"
	}
	return "{ " + contents + " }"
}

// ifStatement folds s. What follows an else must stay an if or a block.
func (w *writer) ifStatement(s *ast.IfStmt, last, isElse bool) string {
	branch := func(s ast.Stmt, isElse bool) string {
		switch s := s.(type) {
		case *ast.IfStmt:
			return w.ifStatement(s, last, isElse)
		case *ast.BlockStmt:
			contents := w.contents(s, last)
			if contents != "" && isElse {
				return w.braced(s, contents)
			}
			return contents
		}
		return ""
	}
	switch value, known := w.fold(s.Cond); {
	case known && s.Init != nil:
		w.failf(s.Init.Pos(), "this variant decides the condition, so the statement before it needs a line of its own")
	case known && value:
		return branch(s.Body, isElse)
	case known:
		return branch(s.Else, isElse)
	}
	then, otherwise := w.contents(s.Body, last), branch(s.Else, true)
	if then == "" && otherwise == "" && s.Init == nil && w.isPure(s.Cond) {
		return ""
	}
	text := "if " + w.initClause(s.Init) + w.expression(s.Cond).text + " " + w.braced(s.Body, then)
	if otherwise != "" {
		text += " else " + otherwise
	}
	return text
}

func (w *writer) initClause(init ast.Stmt) string {
	if init == nil {
		return ""
	}
	return w.statement(init, false) + "; "
}

// switchStatement folds a switch without a tag.
func (w *writer) switchStatement(s *ast.SwitchStmt, last bool) string {
	text := "switch " + w.initClause(s.Init) + "{\n"
	for i, clause := range s.Body.List {
		clause, end := clause.(*ast.CaseClause), w.leadingStart(s.Body.Rbrace)
		if i+1 < len(s.Body.List) {
			end = w.leadingStart(s.Body.List[i+1].Pos())
		}
		value, known := true, clause.List == nil
		if len(clause.List) == 1 {
			value, known = w.fold(clause.List[0])
		}
		if known && !value {
			continue
		}
		label := "default:"
		if !known {
			label = "case " + w.list(clause.List) + ":"
		}
		body, _ := w.statements(clause.Colon+1, end, clause.Body, last)
		if text += w.gap(w.leadingStart(clause.Pos()), clause.Pos()) + label + body; known && clause.List != nil {
			break
		}
	}
	return text + "}"
}

// isUnread reports whether target is a variable or field that nothing reads.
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

// assignment leaves out the writes that nothing reads, and keeps the effects of their operands.
func (w *writer) assignment(s *ast.AssignStmt) string {
	if !slices.ContainsFunc(s.Lhs, w.isUnread) {
		return w.copyNode(s)
	}
	var targets []string
	var values []ast.Expr
	paired, operator := len(s.Lhs) == len(s.Rhs), " = "
	for i, target := range s.Lhs {
		switch dead := w.isUnread(target); {
		case dead && paired && w.isPure(s.Rhs[i]):
			continue
		case dead:
			targets = append(targets, "_")
		default:
			targets = append(targets, w.expression(target).text)
			if id, ok := target.(*ast.Ident); ok && id.Name != "_" && w.info.Defs[id] != nil {
				operator = " := "
			}
		}
		if paired || i == 0 {
			values = append(values, s.Rhs[i])
		}
	}
	if targets == nil {
		return ""
	}
	return strings.Join(targets, ", ") + operator + w.list(values)
}

func (w *writer) declaresOnlyUnread(s *ast.DeclStmt) bool {
	return !slices.ContainsFunc(s.Decl.(*ast.GenDecl).Specs, func(spec ast.Spec) bool {
		v, ok := spec.(*ast.ValueSpec)
		return !ok || slices.ContainsFunc(v.Names, func(name *ast.Ident) bool { return !w.isUnread(name) }) ||
			slices.ContainsFunc(v.Values, func(value ast.Expr) bool { return !w.isPure(value) })
	})
}

// returnStatement leaves out the results that the function has lost.
func (w *writer) returnStatement(s *ast.ReturnStmt, last bool) string {
	if len(s.Results) == 1 {
		if text, pasted := w.paste(s.Results[0], true); pasted {
			if text == "" {
				w.failf(s.Pos(), "%s has no body in this variant", w.textOf(s.Results[0]))
			}
			return text
		}
	}
	if !slices.Contains(w.cutResults, true) {
		return w.copyNode(s)
	}
	if len(s.Results) != len(w.cutResults) {
		if len(s.Results) != 1 || !slices.Equal(w.cutResults, []bool{true, false}) {
			w.failf(s.Pos(), "this variant cuts a result, so give each its own operand")
		}
		w.locals[w.decl]["err"] = true
		return "_, err := " + w.list(s.Results) + "\nreturn err"
	}
	var kept []ast.Expr
	for i, result := range s.Results {
		if w.cutResults[i] {
			w.noteDropped(result)
		} else {
			kept = append(kept, result)
		}
	}
	if kept == nil && last {
		return ""
	}
	return "return " + w.list(kept)
}
