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
	seen := make(map[string]bool)
	for node := range ast.Preorder(e.syntax) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		if x, isIdent := selector.X.(*ast.Ident); isIdent && !seen[x.Name] {
			seen[x.Name] = true
			meta, bound := s.packageFor(x.Name, e.text.Pos)
			if meta != nil {
				e.imports[x.Name] = []*packages.Package{meta}
			}
			ok = ok && bound
		}
	}
	return ok
}

// packageFor returns the package that name stands for before a dot, or nil if
// it stands for a type or variable. If ok is false, it has reported an error.
func (s *scope) packageFor(name string, pos spec.Pos) (meta *packages.Package, ok bool) {
	for _, imp := range s.file.Imports {
		if imp.Qualifier.Value != name {
			continue
		}
		meta, err := s.module.imported(imp.Path.Value)
		if err == nil {
			err = s.checkImport(meta)
		}
		if err != nil {
			s.errorf(imp.Path.Pos, "cannot import %s: %s", imp.Path.Value, oneLine(err.Error()))
			return nil, false
		}
		return meta, true
	}

	candidates := s.ownImportsNamed(name)
	_, declared := s.folder.declared[name]
	switch {
	case len(candidates) == 1:
		return candidates[0], true
	case len(candidates) > 1:
		s.errorf(pos, "%s is ambiguous, since this package's files import several packages by that name: add %s", name, importLines(name, candidates))
	case declared || s.unit.decls[name] != nil || types.Universe.Lookup(name) != nil:
		return nil, true
	case name == "C":
		s.errorf(pos, "cgo lets only a file that imports \"C\" refer to C: declare a Go name there, as in `type Job = C.int`, and use that")
	default:
		s.errorf(pos, "undefined: %s%s", name, s.qualifierHint(name))
	}
	return nil, false
}

// qualifierHint suggests the import that an undefined qualifier lacks.
func (s *scope) qualifierHint(name string) string {
	if hint := s.dotImportHint(name); hint != "" {
		return hint
	}
	cannotImport := func(meta *packages.Package) bool { return s.checkImport(meta) != nil }
	candidates := slices.DeleteFunc(s.module.packagesNamed(name), cannotImport)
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
				return fmt.Sprintf("; a spec does not see dot imports: add %s, and write %s.%s", importLines(meta.Name, []*packages.Package{meta}), meta.Name, name)
			}
		}
	}
	return ""
}

func byPath(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) }

// importLines shows the spec's line for each package that qualifier may mean.
func importLines(qualifier string, candidates []*packages.Package) string {
	if len(candidates) == 0 {
		return fmt.Sprintf("`imports: {%s: its/import/path}`", qualifier)
	}
	var lines []string
	for _, meta := range slices.SortedFunc(slices.Values(candidates), byPath) {
		lines = append(lines, fmt.Sprintf("`imports: {%s: %s}`", qualifier, meta.PkgPath))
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
