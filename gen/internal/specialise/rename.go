package specialise

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// Use is a mention of a name from outside the function or type that it is in: a
// package-level name or placeholder, an import, or a predeclared name.
type Use struct {
	Name     string
	IsImport bool
	// Locals are the names that could shadow whatever replaces Name. They are those of
	// the whole function, whatever their scopes.
	Locals map[string]bool
}

// Declared returns the engine's package-level names.
func (e Engine) Declared() []string {
	var names []string
	for _, p := range e.pieces {
		if p.receiver == "" && p.name != "" {
			names = append(names, p.name)
		}
	}
	return names
}

var (
	ownName     = regexp.MustCompile(`\b(NewXPool|X(Pool|Future|Scope|Fork)|xPool\w+)\b`)
	variantName = regexp.MustCompile(`\b([a-zA-Z]+)_[a-z]+\b`)
)

// Source returns the declarations, with each use of a name replaced by what spell
// returns for it. They have yet to be formatted.
func (e Engine) Source(spell func(Use) string) string {
	var all strings.Builder
	for _, p := range e.pieces {
		s := source{piece: p}
		s.renameInComments(spell)
		for _, decl := range s.file.Decls {
			s.rename(decl, spell)
		}
		all.WriteString(strings.TrimPrefix(s.edited(), packageClause))
	}
	return tighten(strings.TrimSpace(all.String()) + "\n")
}

// tighten drops the empty lines that cuts have left at the edges of blocks.
func tighten(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line == "\n" && strings.HasSuffix(lines[len(lines)-1], "{\n") {
			continue
		}
		for strings.HasPrefix(strings.TrimLeft(line, "\t"), "}") && lines[len(lines)-1] == "\n" {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}

// withoutVariants cuts suffixes such as _void from the names in text.
func withoutVariants(text string) string {
	if !strings.Contains(text, "_") { // as for most, and far quicker than the pattern
		return text
	}
	return variantName.ReplaceAllString(text, "$1")
}

func (s *source) renameInComments(spell func(Use) string) {
	for _, group := range s.file.Comments {
		text := ownName.ReplaceAllStringFunc(withoutVariants(s.textOf(group)), func(name string) string { return spell(Use{Name: name}) })
		s.replace(group.Pos(), group.End(), text)
	}
}

func (s *source) rename(decl ast.Decl, spell func(Use) string) {
	locals := localsOf(decl)
	ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || locals[id.Name] || id.Name == "_" {
			return true
		}
		name, parent := withoutVariants(id.Name), stack[len(stack)-1]
		// An embedded field is named after its type.
		if !isMember(id, parent) || ownName.MatchString(name) {
			_, isQualifier := parent.(*ast.SelectorExpr)
			use := Use{Name: name, IsImport: isQualifier && !ownName.MatchString(name)}
			if fn, ok := decl.(*ast.FuncDecl); ok && id.Pos() > fn.Body.Lbrace {
				use.Locals = locals
			}
			name = spell(use)
		}
		if name != id.Name {
			s.replace(id.Pos(), id.End(), name)
		}
		return true
	})
}

// isMember reports whether id is the name of a field or method.
func isMember(id *ast.Ident, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		return id == parent.Sel
	case *ast.KeyValueExpr:
		return id == parent.Key
	case *ast.Field:
		return id != parent.Type
	case *ast.FuncDecl:
		return parent.Recv != nil
	}
	return false
}

// localsOf returns the parameters and variables of a function.
func localsOf(decl ast.Decl) map[string]bool {
	locals := map[string]bool{}
	if _, isFunc := decl.(*ast.FuncDecl); !isFunc {
		return locals
	}
	for n := range ast.Preorder(decl) {
		var names []*ast.Ident
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.Field:
			names = n.Names
		case *ast.ValueSpec:
			names = n.Names
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE {
				targets = n.Lhs
			}
		}
		for _, target := range targets {
			if id, ok := target.(*ast.Ident); ok {
				names = append(names, id)
			}
		}
		for _, id := range names {
			locals[id.Name] = true
		}
	}
	return locals
}
