package resolve

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"
)

// Without AllErrors the parser gives up on a file after ten errors.
const parseMode = parser.SkipObjectResolution | parser.AllErrors

// program is the part of a module's package graph that the specs depend on.
// It is found declaration by declaration, so that a package is not even parsed
// unless a spec's type or signature leads to it.
type program struct {
	fset  *token.FileSet
	files overlay
	units map[string]*unit // by package path
}

// unit is one package of a program.
type unit struct {
	meta *packages.Package

	// These are set when the package is parsed. Until then, decls is nil.
	files       []*ast.File
	decls       map[string][]declaration // by name; a type's methods are listed under its name
	syntaxError error                    // the first, if there are several

	builds *declarationBuilds // nil until a pool names something of this package

	needed map[string]bool   // the package-level names that some spec depends on
	kept   map[ast.Decl]bool // the declarations of the needed names

	// These are set when the package is type-checked. That discards the declarations which are
	// not kept, so every name must have been marked as needed by then.
	types      *types.Package
	typeErrors []types.Error
}

// declaration is a top-level declaration with the imports that it sees.
type declaration struct {
	node    ast.Decl
	imports fileImports
}

// fileImports maps a file's import names, "." and "_" included, to packages.
type fileImports map[string][]*packages.Package

func newProgram(files overlay) *program {
	return &program{fset: token.NewFileSet(), files: files, units: make(map[string]*unit)}
}

func (p *program) unit(meta *packages.Package) *unit {
	if p.units[meta.PkgPath] == nil {
		p.units[meta.PkgPath] = &unit{meta: meta, needed: make(map[string]bool), kept: make(map[ast.Decl]bool)}
	}
	return p.units[meta.PkgPath]
}

// need marks a package-level name, and all that its type depends on, for checking.
func (p *program) need(u *unit, name string) {
	if u.needed[name] {
		return
	}
	u.needed[name] = true
	p.parse(u)
	for _, decl := range u.decls[name] {
		if !u.kept[decl.node] {
			u.kept[decl.node] = true
			p.needReferences(u, decl.node, decl.imports)
		}
	}
}

// needReferences marks as needed whatever node may refer to outside function bodies.
// It goes by name alone, so it may mark too much but never too little.
func (p *program) needReferences(u *unit, node ast.Node, imports fileImports) {
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			return false
		case *ast.FuncDecl: // a method's name refers to nothing
			if node.Recv != nil {
				ast.Inspect(node.Recv, visit)
			}
			ast.Inspect(node.Type, visit)
			return false
		case *ast.Field: // the name of a field or parameter refers to nothing
			if node.Type != nil {
				ast.Inspect(node.Type, visit)
			}
			return false
		case *ast.SelectorExpr:
			if x, ok := node.X.(*ast.Ident); ok && len(imports[x.Name]) > 0 {
				p.need(p.unit(imports[x.Name][0]), node.Sel.Name)
			} else {
				ast.Inspect(node.X, visit)
			}
			return false
		case *ast.Ident:
			p.need(u, node.Name)
			for _, meta := range imports["."] {
				p.need(p.unit(meta), node.Name)
			}
		}
		return true
	}
	ast.Inspect(node, visit)
}

// declares reports whether a package exports name.
func (p *program) declares(meta *packages.Package, name string) bool {
	u := p.unit(meta)
	p.parse(u)
	return token.IsExported(name) && u.decls[name] != nil
}

// parse reads and indexes u's files, once.
func (p *program) parse(u *unit) {
	if u.decls != nil {
		return
	}
	files := make([]*ast.File, len(u.meta.GoFiles))
	errs := make([]error, len(files))
	var parsing sync.WaitGroup
	for i, path := range u.meta.GoFiles {
		content, err := p.files.readFile(path)
		if err != nil {
			errs[i] = err
			continue
		}
		parsing.Go(func() { files[i], errs[i] = parser.ParseFile(p.fset, path, content, parseMode) })
	}
	parsing.Wait()
	u.syntaxError = cmp.Or(errs...)

	u.decls = make(map[string][]declaration)
	for _, file := range files {
		if file == nil || file.Name.Name != u.meta.Name {
			continue
		}
		u.files = append(u.files, file)
		imports := u.importsOf(file)
		for _, decl := range file.Decls {
			for _, name := range namesLeadingTo(decl) {
				u.decls[name] = append(u.decls[name], declaration{decl, imports})
			}
		}
	}
}

func (u *unit) importsOf(file *ast.File) fileImports {
	imports := make(fileImports)
	for _, imp := range file.Imports {
		path, _ := strconv.Unquote(imp.Path.Value) // a malformed path matches no package
		if meta := u.meta.Imports[path]; meta != nil {
			name := meta.Name
			if imp.Name != nil {
				name = imp.Name.Name
			}
			imports[name] = append(imports[name], meta)
		}
	}
	return imports
}

// namesLeadingTo returns the names whose meaning depends on decl.
func namesLeadingTo(decl ast.Decl) []string {
	var names []string
	for _, name := range declaredNames(decl) {
		names = append(names, name.Name)
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv != nil && len(decl.Recv.List) > 0 {
			names = append(names, baseTypeName(decl.Recv.List[0].Type))
		}
	case *ast.GenDecl:
		for _, s := range decl.Specs {
			// A type's methods may be declared on an alias of it.
			if s, ok := s.(*ast.TypeSpec); ok && s.Assign.IsValid() {
				names = append(names, baseTypeName(s.Type))
			}
		}
	}
	return names
}

// baseTypeName returns T for T, *T or *T[K], and otherwise the empty string.
func baseTypeName(expr ast.Expr) string {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.StarExpr:
		return baseTypeName(expr.X)
	case *ast.IndexExpr:
		return baseTypeName(expr.X)
	case *ast.IndexListExpr:
		return baseTypeName(expr.X)
	}
	return ""
}
