package resolve

import (
	"cmp"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen/internal/buildtags"
	"github.com/poolgen/poolgen/spec"
)

// folder is what a spec's directory holds, whatever the build configuration.
type folder struct {
	dir      string // absolute
	specs    []*spec.File
	name     string // of the package
	outputs  []Output
	declared map[string]token.Position   // the first hand-written declaration of each package-level name
	methods  map[Method][]token.Position // every hand-written declaration of each method
	imports  map[string][]string         // the paths that the hand-written files import, by name
	builds   declarationBuilds
}

// sourceFile is a hand-written Go file.
type sourceFile struct {
	name   string
	syntax *ast.File
	build  constraint.Expr // nil if every build takes the file in
	rank   clauseRank
}

// clauseRank orders files by how reliably their package clause names the folder's package. The
// most reliable comes first.
type clauseRank int

const (
	alwaysBuilt clauseRank = iota
	constrained
	constrainedMain // often a script that sits beside a library
	testOnly
	neverBuilt
)

// readFolders groups files by directory, leaving out the specs whose package
// has no certain name.
func readFolders(files []*spec.File, diags *spec.Diagnostics) []*folder {
	var folders []*folder
	byDir := make(map[string]*folder)
	for _, file := range files {
		dir, err := filepath.Abs(filepath.Dir(file.Path))
		if err != nil {
			diags.Errorf(startOf(file), "%v", err)
			continue
		}
		if byDir[dir] == nil {
			byDir[dir] = &folder{dir: dir}
			folders = append(folders, byDir[dir])
		}
		byDir[dir].specs = append(byDir[dir].specs, file)
	}
	return slices.DeleteFunc(folders, func(f *folder) bool {
		if err := f.read(diags); err != nil {
			diags.Errorf(startOf(f.specs[0]), "%v", err)
			return true
		}
		return len(f.specs) == 0
	})
}

func (f *folder) read(diags *spec.Diagnostics) error {
	dir := filepath.Dir(f.specs[0].Path) // as the user gave it, for messages
	outputs, err := Outputs(dir)
	if err != nil {
		return err
	}
	f.outputs = outputs
	fset := token.NewFileSet()
	sources, err := parseHandWritten(fset, dir)
	if err != nil {
		return err
	}
	f.choosePackageName(sources, diags)
	f.declared = declaredIn(fset, sources, f.name)
	f.methods = methodsIn(fset, sources, f.name)
	f.imports = importsIn(sources, f.name)
	f.builds = declarationBuildsIn(sources, f.name)
	return nil
}

// HandWritten returns the name of the package in dir, or "" if its files do not say,
// and where they declare each package-level name.
func HandWritten(dir string) (name string, declared map[string]token.Position, err error) {
	fset := token.NewFileSet()
	sources, err := parseHandWritten(fset, dir)
	name = inferPackageName(sources)
	return name, declaredIn(fset, sources, name), err
}

func declaredIn(fset *token.FileSet, sources []sourceFile, packageName string) map[string]token.Position {
	declared := make(map[string]token.Position)
	for _, source := range sources {
		if source.syntax.Name.Name != packageName {
			continue
		}
		for _, decl := range source.syntax.Decls {
			for _, name := range declaredNames(decl) {
				if _, seen := declared[name.Name]; !seen {
					declared[name.Name] = fset.PositionFor(name.Pos(), false)
				}
			}
		}
	}
	return declared
}

// parseHandWritten returns the Go files of dir other than outputs, those with the most reliable
// package clause first.
func parseHandWritten(fset *token.FileSet, dir string) ([]sourceFile, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var sources []sourceFile
	for _, entry := range entries {
		name := entry.Name()
		if !isGoFile(dir, entry) {
			continue
		}
		// The content decides, since another generator may be adding and removing outputs.
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		// An output that has just been removed reads as blank, and so still counts as one.
		if _, isOutput := AsOutput(name, content); isOutput {
			continue
		}
		if err != nil {
			return nil, err
		}
		// A file with syntax errors still yields the declarations around them.
		syntax, err := parser.ParseFile(fset, filepath.Join(dir, name), content, parseMode|parser.ParseComments)
		if syntax == nil {
			return nil, err
		}
		if syntax.Name.Name != "" {
			sources = append(sources, sourceFile{
				name:   name,
				syntax: syntax,
				build:  buildtags.OfFile(name, syntax),
				rank:   rankOf(name, syntax),
			})
		}
	}
	slices.SortStableFunc(sources, func(a, b sourceFile) int { return cmp.Compare(a.rank, b.rank) })
	return sources, nil
}

func rankOf(name string, file *ast.File) clauseRank {
	buildLine := buildtags.Line(file)
	switch {
	case buildtags.IsIgnored(file):
		return neverBuilt
	case strings.HasSuffix(name, "_test.go"):
		return testOnly
	case buildLine == "":
		return alwaysBuilt
	case file.Name.Name == "main":
		return constrainedMain
	default:
		return constrained
	}
}

func inferPackageName(sources []sourceFile) string {
	switch {
	case len(sources) == 0 || sources[0].rank == neverBuilt:
		return ""
	case sources[0].rank == testOnly:
		return strings.TrimSuffix(sources[0].syntax.Name.Name, "_test")
	default:
		return sources[0].syntax.Name.Name
	}
}

// choosePackageName sets f.name and drops the specs that disagree with it. A Go file that every
// build takes in decides the name. Without one, the first spec does.
func (f *folder) choosePackageName(sources []sourceFile, diags *spec.Diagnostics) {
	inferred := inferPackageName(sources)
	var decidedBy string // as a message says it
	if len(sources) > 0 && sources[0].rank == alwaysBuilt {
		f.name = inferred
		decidedBy = "the Go files in this folder are in"
	}
	var agreeing []*spec.File
	for _, file := range f.specs {
		name := cmp.Or(file.Package.Value, inferred)
		pos := cmp.Or(file.Package.Pos, startOf(file))
		switch {
		case name == "":
			diags.Errorf(startOf(file), "this folder has no Go files to take the package name from: add a line such as `package: jobs`")
		case f.name == "" && strings.HasSuffix(name, "_test") && hasTestsOutside(sources, name+"_test"):
			diags.Errorf(pos, "package cannot be %s, since a pool's file is not a test file and Go keeps that name for tests: write `package: %s`, and import that from the tests",
				name, strings.TrimSuffix(name, "_test"))
		case f.name == "":
			f.name = name
			decidedBy = filepath.Base(file.Path) + " in this folder has"
			agreeing = append(agreeing, file)
		case name != f.name:
			diags.Errorf(pos, "package is %s, but %s package %s", name, decidedBy, f.name)
		default:
			agreeing = append(agreeing, file)
		}
	}
	f.specs = agreeing
}

// hasTestsOutside reports whether some test file has another package clause than name.
func hasTestsOutside(sources []sourceFile, name string) bool {
	return slices.ContainsFunc(sources, func(s sourceFile) bool { return s.rank == testOnly && s.syntax.Name.Name != name })
}

// declaredNames returns the names that decl adds to the package's scope.
func declaredNames(decl ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil && decl.Name.Name != "init" {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, s := range decl.Specs {
			switch s := s.(type) {
			case *ast.TypeSpec:
				names = append(names, s.Name)
			case *ast.ValueSpec:
				names = append(names, s.Names...)
			}
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// isOutput reports whether the file at path, which is in f, is poolgen's.
func (f *folder) isOutput(path string) bool {
	return slices.ContainsFunc(f.outputs, func(output Output) bool { return output.Name == filepath.Base(path) })
}
