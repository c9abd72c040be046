package resolve

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/spec"
)

// bindQualifiers finds the packages that the expression refers to, as in a file
// that imports them.
func (s *scope) bindQualifiers(e *expression) (ok bool) {
	ok = true
	for _, name := range qualifiersIn(e.syntax) {
		meta, bound := s.packageFor(name, e.text.Pos)
		if meta != nil {
			e.imports[name] = []*packages.Package{meta}
		}
		ok = ok && bound
	}
	return ok
}

// qualifiersIn returns each name that stands before a dot, once.
func qualifiersIn(syntax ast.Expr) []string {
	var names []string
	for node := range ast.Preorder(syntax) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		if x, isIdent := selector.X.(*ast.Ident); isIdent && !slices.Contains(names, x.Name) {
			names = append(names, x.Name)
		}
	}
	return names
}

// packageFor returns the package that name stands for before a dot, or nil if
// it stands for a type or variable. If ok is false, it has reported an error.
func (s *scope) packageFor(name string, pos spec.Pos) (meta *packages.Package, ok bool) {
	for _, imp := range s.file.Imports {
		if imp.Qualifier.Value == name {
			return s.packageAt(imp.Path.Value, imp.Path.Pos)
		}
	}

	candidates := s.ownImportsNamed(name)
	_, declared := s.folder.declared[name]
	standard := s.folder.standardPaths(name)
	switch {
	case len(candidates) == 1:
		return candidates[0], true
	case len(candidates) > 1:
		s.errorf(pos, "%s is ambiguous, since this package's files import several packages by that name: add %s", name, importLines(name, pathsOf(candidates)))
	case declared || s.unit.decls[name] != nil || types.Universe.Lookup(name) != nil:
		return nil, true
	case name == "C":
		s.errorf(pos, "cgo lets only a file that imports \"C\" refer to C: declare a Go name there, as in `type Job = C.int`, and use that")
	case len(standard) > 0:
		return s.standardPackage(name, standard, pos)
	default:
		s.errorf(pos, "undefined: %s%s", name, s.qualifierHint(name))
	}
	return nil, false
}

// standardPackage returns the standard package that name stands for, given the paths of all that have the name.
func (s *scope) standardPackage(name string, standard []string, pos spec.Pos) (meta *packages.Package, ok bool) {
	switch inModule := s.modulePaths(name); {
	case len(inModule) > 0:
		s.errorf(pos, "%s is ambiguous, since both this module and the standard library have a package of that name: add %s",
			name, importLines(name, append(inModule, standard...)))
	case len(standard) > 1:
		s.errorf(pos, "%s is ambiguous, since several standard packages have that name: add %s", name, importLines(name, standard))
	default:
		return s.packageAt(standard[0], pos)
	}
	return nil, false
}

// modulePaths returns the packages of the module that have this name, and that the output may import.
func (s *scope) modulePaths(name string) []string {
	cannotImport := func(meta *packages.Package) bool { return s.checkImport(meta) != nil }
	return pathsOf(slices.DeleteFunc(s.module.packagesNamed(name), cannotImport))
}

// packageAt returns a package that the probe imports, or reports at pos why the output cannot import it.
func (s *scope) packageAt(path string, pos spec.Pos) (meta *packages.Package, ok bool) {
	meta, err := s.module.imported(path)
	if err == nil {
		err = s.checkImport(meta)
	}
	if err != nil {
		s.errorf(pos, "cannot import %s: %s", path, oneLine(err.Error()))
		return nil, false
	}
	return meta, true
}

// standardHint says which package a qualifier was taken for, if neither imports nor a Go file names it.
func (s *scope) standardHint(name string) string {
	standard := s.folder.standardPaths(name)
	isListed := slices.ContainsFunc(s.file.Imports, func(imp spec.Import) bool { return imp.Qualifier.Value == name })
	if len(standard) != 1 || isListed || len(s.ownImportsNamed(name)) > 0 {
		return ""
	}
	return fmt.Sprintf("; %s is the standard package %s, so for another add %s", name, standard[0], importLines(name, nil))
}

// qualifierHint suggests the import that an undefined qualifier lacks.
func (s *scope) qualifierHint(name string) string {
	if hint := s.dotImportHint(name); hint != "" {
		return hint
	}
	candidates := append(s.modulePaths(name), standardPackages()[name]...)
	return "; if it is a package, add " + importLines(name, candidates) + s.unloadedImportHint()
}

// ownImportsNamed returns the packages that the hand-written files import as
// name. Blank imports count if no other does.
func (s *scope) ownImportsNamed(name string) []*packages.Package {
	var named, blank []*packages.Package
	for _, file := range s.unit.files {
		if s.folder.isOutput(s.prog.fset.File(file.Pos()).Name()) {
			continue
		}
		imports := s.unit.importsOf(file)
		named = append(named, imports[name]...)
		for _, meta := range imports["_"] {
			if meta.Name == name {
				blank = append(blank, meta)
			}
		}
	}
	if len(named) == 0 {
		named = blank
	}
	slices.SortFunc(named, byPath)
	return slices.Compact(named)
}

// unloadedImportHint names an import that failed to load: its package name is
// unknown, so it may be the one that a qualifier means.
func (s *scope) unloadedImportHint() string {
	for _, file := range s.unit.files {
		if unloaded := s.unit.importsOf(file)[""]; len(unloaded) > 0 {
			return fmt.Sprintf(" (%s did not load: %s)", unloaded[0].PkgPath, oneLine(fmt.Sprint(whyMissing(unloaded[0]))))
		}
	}
	return ""
}

// dotImportHint explains a name that the package's files use without a qualifier, or returns "".
func (s *scope) dotImportHint(name string) string {
	for _, file := range s.unit.files {
		for _, meta := range s.unit.importsOf(file)["."] {
			if s.prog.declares(meta, name) {
				return fmt.Sprintf("; a spec does not see dot imports: add %s, and write %s.%s", importLines(meta.Name, []string{meta.PkgPath}), meta.Name, name)
			}
		}
	}
	return ""
}

func byPath(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) }

func pathsOf(metas []*packages.Package) []string {
	var paths []string
	for _, meta := range metas {
		paths = append(paths, meta.PkgPath)
	}
	return paths
}

// importLines shows the spec's line for each path that qualifier may mean.
func importLines(qualifier string, paths []string) string {
	if len(paths) == 0 {
		paths = []string{"its/import/path"}
	}
	var lines []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		lines = append(lines, fmt.Sprintf("`imports: {%s: %s}`", qualifier, path))
	}
	return strings.Join(lines, " or ")
}

// checkImport says why the output could not import meta.
func (s *scope) checkImport(meta *packages.Package) error {
	own := s.unit.meta.PkgPath
	switch {
	case meta.PkgPath == own:
		return errors.New("it is this package, whose names need no qualifier")
	case meta.Name == "main":
		return errors.New("it is a program")
	case !isVisible(meta.PkgPath, own):
		return fmt.Errorf("it is internal, and out of the reach of %s", own)
	}
	for dependency := range packages.Postorder([]*packages.Package{meta}) {
		if dependency.PkgPath == own {
			return errors.New("it imports this package, which would make a cycle")
		}
	}
	return nil
}

// isVisible applies the go command's rules for internal packages and for those
// that the standard library vendors.
func isVisible(path, from string) bool {
	if strings.HasPrefix(path, "vendor/") {
		return false
	}
	parentEnd := strings.LastIndex("/"+path+"/", "/internal/")
	switch parentEnd {
	case -1:
		return true
	case 0:
		return false // it is internal to the standard library
	}
	return strings.HasPrefix(from+"/", path[:parentEnd])
}
