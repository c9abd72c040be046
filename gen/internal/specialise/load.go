package specialise

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// load reads a package of templates. Only the files that match a pattern in order can be
// emitted, and they appear in the order of those patterns.
func load(fsys fs.FS, order []string) (p *program, err error) {
	defer recoverTemplateError(&err)
	p = &program{
		fset: token.NewFileSet(),
		text: "\n", // the first position is 1
		info: &types.Info{
			Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{},
		},
		declarationOf: map[types.Object]*declaration{},
		methodsOf:     map[types.Object][]*declaration{},
		structs:       map[types.Object]*ast.StructType{},
		bodiesOf:      map[types.Object][]*seamBody{},
		bindings:      map[types.Object][]binding{},
		docAdditions:  map[string][]docAddition{},
	}
	files, err := p.parse(fsys)
	if err != nil {
		return nil, err
	}
	p.typeCheck(files)
	for _, f := range files {
		p.indexStructs(f)
	}
	for _, f := range emittedFiles(files, order) {
		p.resolveSkippedNames(f.syntax)
		p.indexComments(f)
		p.indexDeclarations(f)
	}
	for _, bodies := range p.bodiesOf {
		slices.SortStableFunc(bodies, func(a, b *seamBody) int { return cmp.Compare(a.layer, b.layer) })
	}
	p.checkDocAdditions()
	return p, nil
}

// parse parses every Go file but the tests, and appends its source to the program's text.
func (p *program) parse(fsys fs.FS) ([]*file, error) {
	names, err := fs.Glob(fsys, "*.go")
	if err != nil {
		return nil, err
	}
	var files []*file
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, err
		}
		// A checkout may have CRLF line ends, and the output must not depend on that.
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		syntax, err := parser.ParseFile(p.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.text += text + "\n" // the file set leaves one position between files
		files = append(files, &file{name: name, syntax: syntax})
	}
	return files, nil
}

// typeCheck ignores errors. The compiler has accepted these files, so an error here only means
// that a name is missing from the outline that stands in for an imported package.
func (p *program) typeCheck(files []*file) {
	var syntax []*ast.File
	for _, f := range files {
		syntax = append(syntax, f.syntax)
	}
	config := &types.Config{Importer: sketcher{}, Error: func(error) {}}
	p.pkg, _ = config.Check("templates", p.fset, syntax, p.info)
}

// emittedFiles returns the files that match a pattern, sorted by the first pattern that each matches.
func emittedFiles(files []*file, patterns []string) []*file {
	rank := func(f *file) int {
		return slices.IndexFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, f.name) // a malformed pattern matches nothing
			return matches
		})
	}
	emitted := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return rank(f) < 0 })
	slices.SortStableFunc(emitted, func(a, b *file) int { return cmp.Compare(rank(a), rank(b)) })
	return emitted
}

// resolveSkippedNames looks up by scope the identifiers that go/types has skipped, as it does
// within an expression whose type comes from a package that it knows only in outline.
func (p *program) resolveSkippedNames(f *ast.File) {
	ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || id == f.Name || id.Name == "_" {
			return true
		}
		if p.info.ObjectOf(id) == nil {
			p.resolveSkippedName(id, stack[len(stack)-1])
		}
		return true
	})
}

func (p *program) resolveSkippedName(id *ast.Ident, parent ast.Node) {
	if selector, ok := parent.(*ast.SelectorExpr); ok && id == selector.Sel {
		// An unexported member is one of the templates' own. Left unresolved, it would be cut as unread.
		if !id.IsExported() {
			p.failf(id.Pos(), "the type of %s comes through another package: declare it, or add to the specialiser's sketches", p.textOf(selector.X))
		}
		return
	}
	if pair, ok := parent.(*ast.KeyValueExpr); ok && id == pair.Key && id.IsExported() {
		return // it names a field of another package's struct
	}
	scope := p.pkg.Scope().Innermost(id.Pos())
	if _, obj := scope.LookupParent(id.Name, id.Pos()); obj != nil {
		p.info.Uses[id] = obj
	}
}
