package pairwise

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// A package cannot know which unexported names a later engine will have.
func TestAPackagesMethodsMayHaveTheNamesOfTheEnginesOwn(t *testing.T) {
	t.Parallel()
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	var sample []int
	for i := 0; i < len(rows()); i += 4 {
		files, err := sourceFiles(rows()[i])
		check(t, err)
		for name, content := range files {
			check(t, mod.WriteFile(folder(i)+"/"+name, content))
		}
		sample = append(sample, i)
	}
	check(t, mod.Generate("./..."))
	for _, i := range sample {
		check(t, mod.WriteFile(folder(i)+"/methods.go", rivalMethods(t, generated(t, mod, folder(i)))))
	}
	check(t, mod.Generate("./..."))
	if err := mod.Vet("./..."); err != nil {
		t.Error(explain(err.Error()))
	}
}

// rivalMethods returns a file that gives each type with exported methods one for every unexported
// field or method in source.
func rivalMethods(t *testing.T, source string) string {
	file, err := parser.ParseFile(token.NewFileSet(), poolFile, source, parser.SkipObjectResolution)
	check(t, err)
	public, members := map[string]bool{}, map[string]bool{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.StructType:
			for _, field := range n.Fields.List {
				for _, name := range field.Names {
					members[name.Name] = true
				}
			}
		case *ast.FuncDecl:
			if n.Recv == nil {
				break
			}
			members[n.Name.Name] = true
			if pointer, ok := n.Recv.List[0].Type.(*ast.StarExpr); ok && n.Name.IsExported() {
				public[pointer.X.(*ast.Ident).Name] = true
			}
		}
	}
	text := "package pool\n"
	for _, receiver := range slices.Sorted(maps.Keys(public)) {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if !token.IsExported(name) {
				text += fmt.Sprintf("\nfunc (*%s) %s() {}\n", receiver, name)
			}
		}
	}
	return text
}
