package specialise

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// program is the templates, parsed and type-checked. It never changes.
type program struct {
	fset *token.FileSet
	text string // of all files, such that a token.Pos is an index
	pkg  *types.Package
	info *types.Info

	declarations  []*declaration // those that can be emitted, in order
	declarationOf map[types.Object]*declaration
	methodsOf     map[types.Object][]*declaration
	structs       map[types.Object]*ast.StructType
	plugs         map[types.Object][]*seamBody // by seam, lowest layer first
	bindings      map[types.Object][]binding
	additions     map[string][]addition // by Type.Name
}

type file struct {
	name      string
	syntax    *ast.File
	condition optionCondition
}

type declaration struct {
	file      *file
	syntax    ast.Decl
	doc       *ast.CommentGroup
	condition optionCondition
	object    types.Object
	receiver  types.Object // the type, of a method
}

// plug is one body of a seam.
type seamBody struct {
	option string
	layer  int64
	body   *ast.FuncLit
}

// binding is a type that replaces a stand-in.
type binding struct {
	option string
	chosen types.Object
}

// addition is a comment that one file adds to a declaration of another.
type addition struct {
	file  *file
	lines []*ast.Comment
}

// load reads a package of templates. order matches the files that can be emitted.
func load(files fs.FS, order []string) (p *program, err error) {
	defer catch(&err)
	p = &program{
		fset: token.NewFileSet(), text: "\n",
		info:          &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		declarationOf: map[types.Object]*declaration{}, methodsOf: map[types.Object][]*declaration{},
		structs: map[types.Object]*ast.StructType{}, plugs: map[types.Object][]*seamBody{}, bindings: map[types.Object][]binding{}, additions: map[string][]addition{},
	}
	all, err := p.parse(files)
	if err != nil {
		return nil, err
	}
	var syntax []*ast.File
	for _, f := range all {
		syntax = append(syntax, f.syntax)
	}
	// The compiler has checked these files. Any error here comes of the sketches.
	p.pkg, _ = (&types.Config{Importer: sketcher{}, Error: func(error) {}}).Check("templates", p.fset, syntax, p.info)

	for _, f := range syntax {
		for n := range ast.Preorder(f) {
			if spec, ok := n.(*ast.TypeSpec); ok {
				p.structs[p.info.Defs[spec.Name]], _ = spec.Type.(*ast.StructType)
			}
		}
	}

	rank := func(f *file) int {
		return slices.IndexFunc(order, func(pattern string) bool { matches, _ := path.Match(pattern, f.name); return matches })
	}
	emitted := slices.DeleteFunc(all, func(f *file) bool { return rank(f) < 0 })
	slices.SortStableFunc(emitted, func(a, b *file) int { return cmp.Compare(rank(a), rank(b)) })
	for _, f := range emitted {
		p.resolveSkippedNames(f.syntax)
		p.index(f)
	}
	for _, plugs := range p.plugs {
		slices.SortStableFunc(plugs, func(a, b *seamBody) int { return cmp.Compare(a.layer, b.layer) })
	}
	p.checkAdditions()
	return p, nil
}

func (p *program) parse(files fs.FS) (all []*file, err error) {
	names, err := fs.Glob(files, "*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		// A checkout may have CRLF line ends, and the output must not depend on that.
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		syntax, err := parser.ParseFile(p.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.text += text + "\n" // as the file set leaves one position between files
		all = append(all, &file{name: name, syntax: syntax})
	}
	return all, err
}

func (p *program) textBetween(from, to token.Pos) string { return p.text[from:to] }
func (p *program) textOf(n ast.Node) string              { return p.textBetween(n.Pos(), n.End()) }

// resolveSkippedNames looks up the names that go/types has passed over, inside something foreign.
func (p *program) resolveSkippedNames(f *ast.File) {
	ast.PreorderStack(f, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || id == f.Name || id.Name == "_" || p.info.ObjectOf(id) != nil {
			return true
		}
		switch parent := stack[len(stack)-1].(type) {
		case *ast.SelectorExpr:
			if id != parent.Sel {
				break
			} else if !id.IsExported() {
				p.failf(id.Pos(), "the type of %s comes through another package: declare it, or add to the specialiser's sketches", p.textOf(parent.X))
			}
			return true
		case *ast.KeyValueExpr:
			if id == parent.Key && id.IsExported() {
				return true
			}
		}
		if _, obj := p.pkg.Scope().Innermost(id.Pos()).LookupParent(id.Name, id.Pos()); obj != nil {
			p.info.Uses[id] = obj
		}
		return true
	})
}

func (p *program) index(f *file) {
	for _, group := range f.syntax.Comments {
		for _, line := range group.List {
			p.lineCondition(line.Pos(), line.Text) // to find a fault in it, whatever the variant
		}
		if target, ok := strings.CutPrefix(group.List[0].Text, "//poolgen:doc "); ok {
			p.additions[target] = append(p.additions[target], addition{f, group.List[1:]})
		} else if group.End() < f.syntax.Package {
			f.condition = p.directive(group)
		}
	}
	for _, syntax := range f.syntax.Decls {
		d := &declaration{file: f, syntax: syntax}
		switch syntax := syntax.(type) {
		case *ast.FuncDecl:
			d.doc, d.object = syntax.Doc, p.info.Defs[syntax.Name]
			if syntax.Recv != nil {
				d.receiver = p.typeName(syntax.Recv.List[0].Type)
			}
		case *ast.GenDecl:
			d.doc, d.object = syntax.Doc, p.indexSpec(syntax)
		}
		if d.object == nil || d.receiver == p.pkg.Scope().Lookup("Options") {
			continue
		}
		d.condition = p.directive(d.doc)
		p.declarations, p.declarationOf[d.object] = append(p.declarations, d), d
		p.methodsOf[d.receiver] = append(p.methodsOf[d.receiver], d)
	}
}

// indexSpec returns what a declaration declares. That is nothing for imports, plugs and bindings.
func (p *program) indexSpec(decl *ast.GenDecl) types.Object {
	if decl.Tok != token.IMPORT && len(decl.Specs) != 1 {
		p.failf(decl.Pos(), "a group cannot be cut in part: declare these one by one")
	}
	switch spec := decl.Specs[0].(type) {
	case *ast.TypeSpec:
		return p.info.Defs[spec.Name]
	case *ast.ValueSpec:
		if spec.Names[0].Name != "_" {
			return p.info.Defs[spec.Names[0]]
		}
		p.indexPlugOrBind(spec.Values[0])
	}
	return nil
}

// indexPlugOrBind notes a call of plug, plugAt or bind.
func (p *program) indexPlugOrBind(value ast.Expr) {
	call, ok := value.(*ast.CallExpr)
	if !ok {
		p.failf(value.Pos(), "var _ is only for plug, plugAt and bind")
	}
	if generic, ok := call.Fun.(*ast.IndexListExpr); ok && p.denotes(generic.X, "bind") {
		standIn := p.typeName(generic.Indices[0])
		p.bindings[standIn] = append(p.bindings[standIn], binding{p.optionNamed(call.Args[0]), p.typeName(generic.Indices[1])})
		return
	}
	args, layer := call.Args, int64(0)
	if p.denotes(call.Fun, "plugAt") {
		args, layer = args[1:], p.layerNamed(args[0])
	} else if !p.denotes(call.Fun, "plug") {
		p.failf(value.Pos(), "var _ is only for plug, plugAt and bind")
	}
	body, ok := args[2].(*ast.FuncLit)
	if !ok {
		p.failf(args[2].Pos(), "the body of a seam must be a function literal")
	}
	p.checkBody(body)
	seam := p.seamAt(args[1])
	p.plugs[seam] = append(p.plugs[seam], &seamBody{p.optionNamed(args[0]), layer, body})
}

// checkBody finds what would mean something else once a body has been pasted.
func (p *program) checkBody(body *ast.FuncLit) {
	isParameter := func(e ast.Expr) bool {
		obj := p.objectOf(e)
		return obj != nil && body.Type.Pos() <= obj.Pos() && obj.Pos() < body.Type.End()
	}
	if results := body.Type.Results; results != nil && results.List[0].Names != nil {
		p.failf(results.Pos(), "the body of a seam cannot name its results")
	}
	ast.PreorderStack(body.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		var changed []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			changed = n.Lhs
		case *ast.IncDecStmt:
			changed = []ast.Expr{n.X}
		case *ast.CallExpr:
			if p.objectOf(n.Fun) == types.Universe.Lookup("recover") && !slices.ContainsFunc(stack, isA[*ast.FuncLit]) {
				p.failf(n.Pos(), "the body of a seam cannot call recover: defer a function that does")
			}
		}
		if i := slices.IndexFunc(changed, isParameter); i >= 0 {
			p.failf(changed[i].Pos(), "the body of a seam cannot assign its parameter %s", p.textOf(changed[i]))
		}
		return true
	})
}

func isA[N ast.Node](n ast.Node) bool { _, ok := n.(N); return ok }

func (p *program) checkAdditions() {
	for target, additions := range p.additions {
		owner, name, isMember := strings.Cut(target, ".")
		obj := p.pkg.Scope().Lookup(owner)
		if obj == nil || isMember && p.member(obj, name) == nil {
			p.failf(additions[0].lines[0].Pos(), "there is no %s to add this comment to", target)
		}
	}
}

func (p *program) objectOf(e ast.Expr) types.Object {
	if id, ok := e.(*ast.Ident); ok {
		return p.info.ObjectOf(id)
	}
	return nil
}

// denotes reports whether e denotes the package-level name.
func (p *program) denotes(e ast.Expr, name string) bool {
	obj := p.objectOf(e)
	return obj != nil && obj == p.pkg.Scope().Lookup(name)
}

// memberOf returns the field or method that e selects of the package-level name, or nil.
func (p *program) memberOf(e ast.Expr, name string) types.Object {
	if selector, ok := e.(*ast.SelectorExpr); ok && p.denotes(selector.X, name) {
		return p.info.Uses[selector.Sel]
	}
	return nil
}

func (p *program) member(typeName types.Object, name string) types.Object {
	obj, _, _ := types.LookupFieldOrMethod(typeName.Type(), true, p.pkg, name)
	return obj
}

// typeName returns T for both T and *T.
func (p *program) typeName(e ast.Expr) types.Object {
	if pointer, ok := e.(*ast.StarExpr); ok {
		e = pointer.X
	}
	return p.objectOf(e)
}

func (p *program) optionNamed(e ast.Expr) string {
	option := p.memberOf(e, "Options")
	if option == nil {
		p.failf(e.Pos(), "expected an option, such as Options.Result")
	}
	return option.Name()
}

func (p *program) layerNamed(e ast.Expr) int64 {
	layer, ok := p.objectOf(e).(*types.Const)
	if !ok {
		p.failf(e.Pos(), "expected the name of a layer")
	}
	value, _ := constant.Int64Val(layer.Val())
	return value
}

func (p *program) seamAt(e ast.Expr) types.Object {
	address, ok := e.(*ast.UnaryExpr)
	if !ok || p.memberOf(address.X, "seam") == nil {
		p.failf(e.Pos(), "expected a seam, such as &seam.Init")
	}
	return p.memberOf(address.X, "seam")
}
