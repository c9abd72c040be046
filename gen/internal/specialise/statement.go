package specialise

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// place says whether anything runs after a statement, within its function or seam body.
type place bool

const (
	beforeEnd place = false
	atEnd     place = true
)

// ofItem returns the place of item i in a sequence of n, when the whole sequence is at p.
func (p place) ofItem(i, n int) place {
	if i < n-1 {
		return beforeEnd
	}
	return p
}

// statement writes s, or returns "" if the variant lacks it.
func (w *writer) statement(s ast.Stmt, at place) string {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return w.block(s, at)
	case *ast.IfStmt:
		return w.ifStatement(s, at, w.blockContents)
	case *ast.SwitchStmt:
		if s.Tag == nil {
			return w.taglessSwitch(s, at)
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
		if text, pasted := w.pasteStatements(s.X, at); pasted {
			return text
		}
	case *ast.DeferStmt:
		w.checkMayExit(s)
	case *ast.ReturnStmt:
		w.checkMayExit(s)
		return w.returnStatement(s, at)
	}
	return w.copyNode(s)
}

// statements writes the text between from and to, which holds list, and counts the statements that it keeps.
func (w *writer) statements(from, to token.Pos, list []ast.Stmt, at place) (text string, kept int) {
	return writeItems(w, from, to, list, func(i int) (string, string) {
		return w.statement(list[i], at.ofItem(i, len(list))), ""
	})
}

// blockContents writes a block without its braces, or returns "" if none of its statements is left.
func (w *writer) blockContents(b *ast.BlockStmt, at place) string {
	text, kept := w.statements(b.Lbrace+1, b.Rbrace, b.List, at)
	if kept == 0 {
		return ""
	}
	return strings.TrimSpace(text)
}

func (w *writer) block(b *ast.BlockStmt, at place) string {
	return w.withBraces(b, w.blockContents(b, at))
}

// elseBlock writes a block that follows an else, or returns "" if none of its statements is left.
func (w *writer) elseBlock(b *ast.BlockStmt, at place) string {
	contents := w.blockContents(b, at)
	if contents == "" {
		return ""
	}
	return w.withBraces(b, contents)
}

// withBraces wraps what is left of b. A block of one line stays on one line if it can.
func (w *writer) withBraces(b *ast.BlockStmt, contents string) string {
	isMultiline := strings.Contains(w.textOf(b), "\n") || strings.Contains(contents, "\n")
	if !isMultiline && !strings.Contains(contents, "//") {
		return "{ " + contents + " }"
	}
	afterBrace := w.textBetween(b.Lbrace+1, w.trailingEnd(b.Lbrace+1))
	if strings.Contains(afterBrace, "//") {
		return "{ " + contents + "\n}" // contents begins with the comment beside the brace
	}
	return "{\n" + contents + "\n}"
}

// blockWriter writes the block that is all that remains of a folded if statement. That block
// normally loses its braces, but must keep them after an else.
type blockWriter func(*ast.BlockStmt, place) string

// ifStatement writes s or, if the variant decides its condition, only the branch that is taken.
func (w *writer) ifStatement(s *ast.IfStmt, at place, writeTaken blockWriter) string {
	if value, known := w.fold(s.Cond); known {
		if s.Init != nil {
			w.failf(s.Init.Pos(), "this variant decides the condition, so the statement before it needs a line of its own")
		}
		if value {
			return writeTaken(s.Body, at)
		}
		return w.elseBranch(s, at, writeTaken)
	}

	then := w.blockContents(s.Body, at)
	otherwise := w.elseBranch(s, at, w.elseBlock)
	isEmpty := then == "" && otherwise == ""
	if isEmpty && s.Init == nil && w.isPure(s.Cond) {
		return ""
	}
	text := "if " + w.initClause(s.Init) + w.expression(s.Cond).text + " " + w.withBraces(s.Body, then)
	if otherwise != "" {
		text += " else " + otherwise
	}
	return text
}

// elseBranch writes what follows the else of s, if anything does.
func (w *writer) elseBranch(s *ast.IfStmt, at place, writeBlock blockWriter) string {
	switch branch := s.Else.(type) {
	case *ast.IfStmt:
		return w.ifStatement(branch, at, writeBlock)
	case *ast.BlockStmt:
		return writeBlock(branch, at)
	}
	return ""
}

// initClause writes the statement that may begin an if or a switch, with its semicolon.
func (w *writer) initClause(init ast.Stmt) string {
	if init == nil {
		return ""
	}
	return w.statement(init, beforeEnd) + "; "
}

// taglessSwitch cuts the cases that never hold. One that always holds becomes the default.
func (w *writer) taglessSwitch(s *ast.SwitchStmt, at place) string {
	text := "switch " + w.initClause(s.Init) + "{\n"
	for i, stmt := range s.Body.List {
		clause := stmt.(*ast.CaseClause)
		isDefault := clause.List == nil
		value, known := true, isDefault
		if len(clause.List) == 1 {
			value, known = w.fold(clause.List[0])
		}
		if known && !value {
			continue
		}

		label := "default:"
		if !known {
			label = "case " + w.expressionList(clause.List) + ":"
		}
		next := s.Body.Rbrace
		if i+1 < len(s.Body.List) {
			next = s.Body.List[i+1].Pos()
		}
		body, _ := w.statements(clause.Colon+1, w.leadingStart(next), clause.Body, at)
		comment := w.gap(w.leadingStart(clause.Pos()), clause.Pos())
		text += comment + label + body
		if known && !isDefault {
			break // no later case can be reached
		}
	}
	return text + "}"
}

// assignment leaves out the writes that nothing reads. A value that may have effects stays, and
// is assigned to the blank identifier.
func (w *writer) assignment(s *ast.AssignStmt) string {
	if !slices.ContainsFunc(s.Lhs, w.isUnread) {
		return w.copyNode(s)
	}
	var targets []string
	var values []ast.Expr
	operator := " = "
	valuePerTarget := len(s.Lhs) == len(s.Rhs)
	for i, target := range s.Lhs {
		unread := w.isUnread(target)
		switch {
		case unread && valuePerTarget && w.isPure(s.Rhs[i]):
			continue
		case unread:
			targets = append(targets, "_")
		default:
			targets = append(targets, w.expression(target).text)
			if w.declaresVariable(target) {
				operator = " := "
			}
		}
		if valuePerTarget {
			values = append(values, s.Rhs[i])
		}
	}
	if len(targets) == 0 {
		return ""
	}
	if !valuePerTarget {
		values = s.Rhs
	}
	return strings.Join(targets, ", ") + operator + w.expressionList(values)
}

// declaresVariable reports whether target is a new variable on the left of a :=.
func (w *writer) declaresVariable(target ast.Expr) bool {
	id, ok := target.(*ast.Ident)
	return ok && id.Name != "_" && w.info.Defs[id] != nil
}

// returnStatement pastes a seam whose call is returned, or leaves out the results that the variant lacks.
func (w *writer) returnStatement(s *ast.ReturnStmt, at place) string {
	if len(s.Results) == 1 {
		if text, pasted := w.pasteStatements(s.Results[0], atEnd); pasted {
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
		return w.returnOnlyError(s)
	}
	var kept []ast.Expr
	for i, result := range s.Results {
		if w.cutResults[i] {
			w.noteDropped(result)
		} else {
			kept = append(kept, result)
		}
	}
	if len(kept) == 0 && at == atEnd {
		return ""
	}
	return "return " + w.expressionList(kept)
}

// returnOnlyError writes "return f()", where f gives a value and an error, in a function that
// has lost the value from its results.
func (w *writer) returnOnlyError(s *ast.ReturnStmt) string {
	cutsFirstOfTwo := slices.Equal(w.cutResults, []bool{true, false})
	if len(s.Results) != 1 || !cutsFirstOfTwo {
		w.failf(s.Pos(), "this variant cuts a result, so give each its own operand")
	}
	w.locals[w.decl]["err"] = true
	return "_, err := " + w.expressionList(s.Results) + "\nreturn err"
}
