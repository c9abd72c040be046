package resolve

import "go/ast"

// methodsIn returns the methods that the package's files declare, under their receiver's own name
// even if they give an alias.
func methodsIn(sources []sourceFile, packageName string) map[Method]bool {
	var declared []Method
	aliases := make(map[string][]string) // files with different constraints may disagree
	for _, source := range sources {
		if source.syntax.Name.Name != packageName {
			continue
		}
		for _, decl := range source.syntax.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if decl.Recv != nil && len(decl.Recv.List) > 0 {
					declared = append(declared, Method{baseTypeName(decl.Recv.List[0].Type), decl.Name.Name})
				}
			case *ast.GenDecl:
				for _, s := range decl.Specs {
					if s, ok := s.(*ast.TypeSpec); ok && s.Assign.IsValid() {
						aliases[s.Name.Name] = append(aliases[s.Name.Name], baseTypeName(s.Type))
					}
				}
			}
		}
	}

	methods := make(map[Method]bool)
	for i := 0; i < len(declared); i++ {
		if method := declared[i]; !methods[method] {
			methods[method] = true
			for _, target := range aliases[method.Type] {
				declared = append(declared, Method{target, method.Name})
			}
		}
	}
	return methods
}
