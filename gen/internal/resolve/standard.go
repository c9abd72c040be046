package resolve

import (
	_ "embed" // for the list
	"go/parser"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	modules "golang.org/x/mod/module"

	"github.com/poolgen/poolgen/spec"
)

// standardList has the packages of Go 1.26 that any program may import. It is fixed, so that a
// release which adds a second package of some name does not change what a spec means.
//
//go:embed standard_packages.txt
var standardList string

// standardPackages maps the name of a standard package to the paths that have it.
var standardPackages = sync.OnceValue(func() map[string][]string {
	byName := make(map[string][]string)
	for importPath := range strings.FieldsSeq(standardList) {
		name := usualName(importPath)
		byName[name] = append(byName[name], importPath)
	}
	return byName
})

// usualName returns the name that the package at a path has by convention.
func usualName(importPath string) string {
	unversioned, _, _ := modules.SplitPathVersion(importPath)
	return path.Base(unversioned)
}

// standardImports returns the standard packages that the qualifiers of a spec may stand for.
func standardImports(file *spec.File) []string {
	var paths []string
	for _, pool := range file.Pools {
		for _, text := range goValues(pool) {
			syntax, err := parser.ParseExpr(text.Value)
			if err != nil {
				continue // the spec's scope reports it
			}
			for _, name := range qualifiersIn(syntax) {
				if candidates := standardPackages()[name]; len(candidates) == 1 {
					paths = append(paths, candidates[0])
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// importsIn returns the paths that the package's files import, whatever the build, by the name
// that each most likely has there.
func importsIn(sources []sourceFile, packageName string) map[string][]string {
	imports := make(map[string][]string)
	for _, source := range sources {
		if source.syntax.Name.Name != packageName || source.rank == neverBuilt {
			continue
		}
		for _, imp := range source.syntax.Imports {
			importPath, _ := strconv.Unquote(imp.Path.Value) // a malformed path has no name
			name := usualName(importPath)
			if imp.Name != nil {
				name = imp.Name.Name
			}
			imports[name] = append(imports[name], importPath)
		}
	}
	return imports
}

// standardPaths returns the standard packages that a qualifier may stand for. There are none if
// some file of the package has another import of that name: this build may lack the file, or the
// import may have failed to load, and the qualifier must not then change its meaning.
func (f *folder) standardPaths(name string) []string {
	paths := standardPackages()[name]
	isOther := func(importPath string) bool { return !slices.Contains(paths, importPath) }
	if slices.ContainsFunc(f.imports[name], isOther) {
		return nil
	}
	return paths
}
