package specialise

import (
	"go/ast"
	"go/token"
)

// prune cuts what the exported declarations do not lead to. It goes by names alone,
// so a field or method stays as long as any of that name is selected.
func (v Variant) prune(s *source) {
	named, selected := map[string]bool{}, map[string]bool{}
	for _, name := range v.Keep {
		selected[name] = true
	}
	needed := func(decl ast.Decl) bool {
		receiver, name := declared(decl)
		if receiver == "" {
			return ast.IsExported(name) || named[name]
		}
		return named[receiver] && (ast.IsExported(name) || selected[name] || selected[variantName.ReplaceAllString(name, "$1")])
	}
	live := map[ast.Decl]bool{}
	for before := -1; before < len(live); {
		before = len(live)
		for _, decl := range s.file.Decls {
			if !live[decl] && needed(decl) {
				live[decl] = true
				noteNames(decl, named, selected)
			}
		}
	}

	for _, decl := range s.file.Decls {
		if live[decl] {
			s.cutFields(decl, selected)
			s.cutLocals(decl)
		} else {
			s.cutLines(decl)
		}
	}
}

// declared returns the first name that decl declares, and its receiver's type if any.
func declared(decl ast.Decl) (receiver, name string) {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if fn.Recv != nil {
			receiver = firstName(fn.Recv.List[0].Type)
		}
		return receiver, fn.Name.Name
	}
	return "", firstName(decl)
}

func firstName(root ast.Node) string {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

func noteNames(decl ast.Decl, named, selected map[string]bool) {
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.Ident:
			named[n.Name] = true
		case *ast.SelectorExpr:
			selected[n.Sel.Name] = true
		}
	}
}

// cutFields cuts the fields that nothing selects, and their values in literals.
func (s *source) cutFields(decl ast.Decl, selected map[string]bool) {
	unused := func(name *ast.Ident) bool { return !name.IsExported() && name.Name != "_" && !selected[name.Name] }
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.StructType:
			for _, field := range n.Fields.List {
				for i, name := range field.Names {
					if unused(name) && len(field.Names) == 1 {
						s.cutLines(field)
					} else if unused(name) {
						cutItem(s, field.Names, i)
						break
					}
				}
			}
		case *ast.CompositeLit:
			for i, element := range n.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok && unused(pair.Key.(*ast.Ident)) {
					cutItem(s, n.Elts, i)
				}
			}
		}
	}
}

// cutLocals cuts each statement "x := ..." whose x has lost its last use.
func (s *source) cutLocals(decl ast.Decl) {
	mentions := map[string]int{}
	var definitions []*ast.AssignStmt
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.Ident:
			mentions[n.Name]++
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE && len(n.Lhs) == 1 {
				definitions = append(definitions, n)
			}
		}
	}
	for _, definition := range definitions {
		if mentions[firstName(definition)] == 1 {
			s.cutLines(definition)
		}
	}
}
