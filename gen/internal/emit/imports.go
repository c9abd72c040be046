package emit

import (
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
)

// standardPaths has the standard packages that generated code may need, by name.
var standardPaths = map[string]string{
	"atomic": "sync/atomic", "bits": "math/bits", "cmp": "cmp", "context": "context", "errors": "errors", "iter": "iter",
	"rand": "math/rand/v2", "runtime": "runtime", "slices": "slices", "sync": "sync", "time": "time",
}

// runtimeFolders has the packages of the runtime that generated code may need.
var runtimeFolders = []string{
	"pools", "poolimpl", "poolimpl/bulkcall", "poolimpl/flowpool", "poolimpl/forkjoin", "poolimpl/inspection",
	"poolimpl/keyedqueue", "poolimpl/priorityqueue", "poolimpl/schedule", "poolimpl/stopwatch", "poolimpl/workerstate",
}

// enginePaths returns the import path of each package that generated code may need, by name. Those
// of the runtime lead to pkg's copy, if it has one.
func enginePaths(pkg *resolve.Package) map[string]string {
	runtime := runtimecopy.Original
	if pkg.Runtime != nil {
		runtime = pkg.Runtime.ImportPath
	}
	paths := maps.Clone(standardPaths)
	for _, folder := range runtimeFolders {
		paths[path.Base(folder)] = runtime + "/" + folder
	}
	return paths
}

// imports names the packages that a file uses. jennifer would guess their names, and
// knows nothing of those that the package declares.
type imports struct {
	isTaken     func(name string) bool // reports whether the package's scope has the name
	enginePaths map[string]string
	byPath      map[string]imported
}

type imported struct {
	as   string // the name by which the file refers to it
	name string // in its package clause
}

// enginePackage returns the file's name for the package that the templates call name.
func (i *imports) enginePackage(name string) string {
	importPath, known := i.enginePaths[name]
	if !known {
		panic("poolgen: the templates use the unknown package " + name)
	}
	return i.use(resolve.Import{Path: importPath, Name: name, Qualifier: name})
}

// userPackage returns the file's name for a package of the spec.
func (i *imports) userPackage(pkg resolve.Import) string {
	// The engine's packages keep their own names, which none of its locals shadow.
	if i.enginePaths[pkg.Name] == pkg.Path {
		return i.enginePackage(pkg.Name)
	}
	return i.use(pkg)
}

// use imports pkg, under its qualifier if that is free and otherwise as namepkg, namepkg2 and so on.
func (i *imports) use(pkg resolve.Import) string {
	if known, ok := i.byPath[pkg.Path]; ok {
		return known.as
	}
	as := pkg.Qualifier
	for n := 1; !i.isFree(as, pkg.Path); n++ {
		as = pkg.Qualifier + "pkg"
		if n > 1 {
			as += strconv.Itoa(n)
		}
	}
	i.byPath[pkg.Path] = imported{as, pkg.Name}
	return as
}

// isFree reports whether the file can give name to the package at importPath.
func (i *imports) isFree(name, importPath string) bool {
	for _, other := range i.byPath {
		if other.as == name {
			return false
		}
	}
	if enginePath, isReserved := i.enginePaths[name]; isReserved && enginePath != importPath {
		return false
	}
	isSpecial := types.Universe.Lookup(name) != nil || name == "init" || name == "main"
	return !isSpecial && !i.isTaken(name)
}

// importBlock lists the standard library first, as goimports does.
func (i *imports) importBlock() *jen.Statement {
	var standard, others []jen.Code
	for _, importPath := range slices.Sorted(maps.Keys(i.byPath)) {
		pkg := i.byPath[importPath]
		line := jen.Lit(importPath)
		// A reader can tell the name from the path's end, or knows it as one of the engine's packages.
		nameIsEvident := pkg.as == path.Base(importPath) || i.enginePaths[pkg.as] == importPath
		if pkg.as != pkg.name || !nameIsEvident {
			line = jen.Id(pkg.as).Lit(importPath)
		}
		first, _, _ := strings.Cut(importPath, "/")
		isRuntime := importPath == i.enginePaths[pkg.name] && standardPaths[pkg.name] == ""
		if strings.Contains(first, ".") || isRuntime {
			others = append(others, line)
		} else {
			standard = append(standard, line)
		}
	}
	return jen.Id("import").Defs(slices.Concat(standard, []jen.Code{jen.Empty()}, others)...)
}
