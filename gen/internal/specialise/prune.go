package specialise

import (
	"go/ast"
	"maps"
)

// prune cuts what the exported declarations do not lead to, and reports whether there
// was any. It goes by names alone, so a field or method stays as long as any of that
// name is selected.
func (v Variant) prune(pieces []*piece) (cut bool) {
	live, selected := v.reach(pieces)
	for i, p := range pieces {
		pieces[i] = p.rewrite(func(s *source) {
			for _, decl := range s.file.Decls {
				if live[i] {
					s.cutFields(selected)
					s.cutLocals()
				} else {
					s.cutLines(decl)
				}
			}
		})
		cut = cut || pieces[i] != p
	}
	return cut
}

// reach returns which pieces are needed, and the fields and methods that those select.
func (v Variant) reach(pieces []*piece) (live []bool, selected map[string]bool) {
	named, selected := map[string]bool{}, map[string]bool{}
	for _, name := range v.Keep {
		selected[name] = true
	}
	needed := func(p *piece) bool {
		if p.receiver == "" {
			return ast.IsExported(p.name) || named[p.name]
		}
		return named[p.receiver] && (ast.IsExported(p.name) || selected[p.name] || selected[withoutVariants(p.name)])
	}
	live = make([]bool, len(pieces))
	for grew := true; grew; {
		grew = false
		for i, p := range pieces {
			if !live[i] && needed(p) {
				live[i], grew = true, true
				for name := range p.mentions {
					named[name] = true
				}
				maps.Copy(selected, p.selected)
			}
		}
	}
	return live, selected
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

// cutFields cuts the fields that nothing selects, and their values in literals.
func (s *source) cutFields(selected map[string]bool) {
	unused := func(name *ast.Ident) bool { return !name.IsExported() && name.Name != "_" && !selected[name.Name] }
	for _, structure := range s.structs {
		for _, field := range structure.Fields.List {
			for i, name := range field.Names {
				if unused(name) && len(field.Names) == 1 {
					s.cutLines(field)
				} else if unused(name) {
					cutItem(s, field.Names, i)
					break
				}
			}
		}
	}
	for _, literal := range s.literals {
		for i, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && unused(pair.Key.(*ast.Ident)) {
				cutItem(s, literal.Elts, i)
			}
		}
	}
}

// cutLocals cuts each statement "x := ..." whose x has lost its last use.
func (s *source) cutLocals() {
	for _, definition := range s.definitions {
		if s.mentions[definition.Lhs[0].(*ast.Ident).Name] == 1 {
			s.cutLines(definition)
		}
	}
}
