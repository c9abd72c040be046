package resolve

import (
	"go/ast"
	"go/token"
	"slices"
)

// methodsIn returns where the package's files declare each method, under its receiver's own name
// even if they give an alias.
func methodsIn(fset *token.FileSet, sources []sourceFile, packageName string) map[Method][]token.Position {
	aliases := aliasesIn(sources, packageName)
	methods := make(map[Method][]token.Position)
	for _, source := range sources {
		if source.syntax.Name.Name != packageName || source.rank == neverBuilt {
			continue
		}
		for _, decl := range source.syntax.Decls {
			for _, method := range methodsOf(decl, aliases) {
				name := decl.(*ast.FuncDecl).Name
				methods[method] = append(methods[method], fset.PositionFor(name.Pos(), false))
			}
		}
	}
	return methods
}

// aliasesIn returns the types that each alias stands for: files with different constraints may disagree.
func aliasesIn(sources []sourceFile, packageName string) map[string][]string {
	aliases := make(map[string][]string)
	for _, source := range sources {
		if source.syntax.Name.Name != packageName {
			continue
		}
		for _, alias := range aliasSpecs(source.syntax) {
			aliases[alias.Name.Name] = append(aliases[alias.Name.Name], baseTypeName(alias.Type))
		}
	}
	return aliases
}

// methodsOf returns the method that decl declares, if any, under each name of its receiver.
func methodsOf(decl ast.Decl, aliases map[string][]string) []Method {
	fn, ok := decl.(*ast.FuncDecl)
	if !ok || fn.Recv == nil || len(fn.Recv.List) == 0 {
		return nil
	}
	methods := []Method{{baseTypeName(fn.Recv.List[0].Type), fn.Name.Name}}
	for i := 0; i < len(methods); i++ { // methods grows, since an alias may stand for another
		for _, target := range aliases[methods[i].Type] {
			if method := (Method{target, fn.Name.Name}); !slices.Contains(methods, method) {
				methods = append(methods, method)
			}
		}
	}
	return methods
}
