package specialise

import (
	"go/ast"
	"slices"
	"strings"
)

// fold cuts the outermost declarations and branches that the options rule out.
func (v Variant) fold(s *source) {
	ast.PreorderStack(s.file, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return !v.foldDeclaration(s, n, n.Doc)
		case *ast.GenDecl:
			return !v.foldDeclaration(s, n, n.Doc)
		case *ast.Field:
			return !v.foldDeclaration(s, n, n.Doc)
		case *ast.IfStmt:
			v.foldIf(s, n, stack[len(stack)-1])
		case *ast.SwitchStmt:
			v.foldSwitch(s, n)
		case ast.Expr:
			if v.hasOption(n) {
				s.replace(n.Pos(), n.End(), v.simplify(n, s.textOf).text)
				return false
			}
		}
		return true
	})
}

func (v Variant) foldDeclaration(s *source, decl ast.Node, doc *ast.CommentGroup) (cut bool) {
	if doc == nil {
		return false
	}
	last := len(doc.List) - 1
	cond, found := strings.CutPrefix(doc.List[last].Text, "//poolgen:if ")
	if !found {
		return false
	}
	if !v.holds(cond) {
		s.cutLines(decl)
		return true
	}
	// gofmt sets a directive off with an empty line.
	if last > 0 && doc.List[last-1].Text == "//" {
		last--
	}
	s.replace(doc.List[last].Pos(), decl.Pos(), "")
	return false
}

func (v Variant) foldIf(s *source, stmt *ast.IfStmt, parent ast.Node) {
	var taken ast.Stmt
	switch c := v.simplify(stmt.Cond, s.textOf); {
	case c.is(true):
		taken = stmt.Body
	case c.is(false):
		taken = stmt.Else
	default:
		return
	}
	outer, isElse := parent.(*ast.IfStmt)
	block, isBlock := taken.(*ast.BlockStmt)
	switch {
	case taken == nil && isElse:
		s.replace(outer.Body.End(), stmt.End(), "")
	case taken == nil:
		s.cutLines(stmt)
	case isBlock && !isElse:
		s.replace(stmt.Pos(), stmt.End(), outdent(s.text[s.offset(block.Lbrace)+1:s.offset(block.Rbrace)]))
	default:
		s.replace(stmt.Pos(), stmt.End(), s.textOf(taken))
	}
}

// outdent keeps the indentation regular, which is how top tells whose a comment is.
func outdent(body string) string {
	return strings.TrimSpace(strings.ReplaceAll(body, "\n\t", "\n"))
}

func (v Variant) foldSwitch(s *source, stmt *ast.SwitchStmt) {
	clauses, reachable := stmt.Body.List, true
	for i, clause := range clauses {
		c := condition{}
		if list := clause.(*ast.CaseClause).List; stmt.Tag == nil && len(list) == 1 {
			c = v.simplify(list[0], s.textOf)
		}
		if c.is(false) || !reachable {
			end := s.lineStart(s.offset(stmt.Body.Rbrace))
			if i+1 < len(clauses) {
				end = s.top(clauses[i+1].Pos())
			}
			s.edits = append(s.edits, edit{start: s.top(clause.Pos()), end: end})
		} else if c.is(true) {
			s.replace(clause.Pos(), clause.(*ast.CaseClause).Colon, "default")
			reachable = false
		}
	}
}

// cutParameters cuts the parameters whose types the pool lacks.
func (v Variant) cutParameters(s *source) {
	for _, decl := range s.file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			for i, param := range fn.Type.Params.List {
				if slices.Contains(v.Absent, s.textOf(param.Type)) {
					cutItem(s, fn.Type.Params.List, i)
				}
			}
		}
	}
}
