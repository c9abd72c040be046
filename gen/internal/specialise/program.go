package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
)

// program is the templates, parsed, type-checked and indexed. It never changes once it is
// loaded, so pools can be specialised concurrently.
type program struct {
	fset *token.FileSet
	text string // all files end to end, laid out so that a token.Pos is an index
	pkg  *types.Package
	info *types.Info

	declarations  []*declaration // all that can be emitted, in the order of the output
	declarationOf map[types.Object]*declaration
	methodsOf     map[types.Object][]*declaration  // by receiver type
	structs       map[types.Object]*ast.StructType // by type name
	bodiesOf      map[types.Object][]*seamBody     // by seam, lowest layer first
	bindings      map[types.Object][]binding       // by stand-in type
	docAdditions  map[string][]docAddition         // by target, which is Name or Type.Name
}

// file is one file of the templates.
type file struct {
	name      string
	syntax    *ast.File
	condition optionCondition // from a //poolgen:if above the package clause
}

// declaration is one package-level function, method, type, variable or constant.
type declaration struct {
	file      *file
	syntax    ast.Decl
	condition optionCondition // from a //poolgen:if that ends its comment
	object    types.Object
	receiver  types.Object // the name of a method's receiver type, and otherwise nil
}

// seamBody is a function that a call of plug or plugAt adds to a seam, if an option holds.
type seamBody struct {
	option   string
	layer    int64
	function *ast.FuncLit
}

// binding is a type that a call of bind puts in place of a stand-in, if an option holds.
type binding struct {
	option string
	chosen types.Object
}

// docAddition is text that a //poolgen:doc comment adds to the comment of some declaration.
type docAddition struct {
	file  *file // the addition counts only in the variants that have this file
	lines []*ast.Comment
}

func (p *program) textBetween(from, to token.Pos) string { return p.text[from:to] }

func (p *program) textOf(n ast.Node) string { return p.textBetween(n.Pos(), n.End()) }

// lookUp returns what a package-level name of the templates denotes, or nil.
func (p *program) lookUp(name string) types.Object { return p.pkg.Scope().Lookup(name) }

// objectOf returns what e declares or denotes, or nil if e is not an identifier.
func (p *program) objectOf(e ast.Expr) types.Object {
	if id, ok := e.(*ast.Ident); ok {
		return p.info.ObjectOf(id)
	}
	return nil
}

// denotes reports whether e is the given package-level name, and not a local that shadows it.
func (p *program) denotes(e ast.Expr, name string) bool {
	obj := p.objectOf(e)
	return obj != nil && obj == p.lookUp(name)
}

// isPredeclared reports whether e is the given predeclared name, such as len or true.
func (p *program) isPredeclared(e ast.Expr, name string) bool {
	return p.objectOf(e) == types.Universe.Lookup(name)
}

// selectedFrom returns the field or method X if e is name.X for the package-level name, or else nil.
func (p *program) selectedFrom(e ast.Expr, name string) types.Object {
	if selector, ok := e.(*ast.SelectorExpr); ok && p.denotes(selector.X, name) {
		return p.info.Uses[selector.Sel]
	}
	return nil
}

// calledSeam returns the seam X if call is seam.X(...), or else nil.
func (p *program) calledSeam(call *ast.CallExpr) types.Object {
	return p.selectedFrom(call.Fun, "seam")
}

// member returns a type's field or method of the given name, or nil.
func (p *program) member(typeName types.Object, name string) types.Object {
	const addressable = true
	obj, _, _ := types.LookupFieldOrMethod(typeName.Type(), addressable, p.pkg, name)
	return obj
}

// typeName returns T for both T and *T.
func (p *program) typeName(e ast.Expr) types.Object {
	if pointer, ok := e.(*ast.StarExpr); ok {
		e = pointer.X
	}
	return p.objectOf(e)
}

// localsIn returns the parameters, results and local variables that are declared within root.
func (p *program) localsIn(root ast.Node) []types.Object {
	var locals []types.Object
	for n := range ast.Preorder(root) {
		id, ok := n.(*ast.Ident)
		if !ok || id.Name == "_" {
			continue
		}
		if obj := p.info.Defs[id]; isLocal(obj) {
			locals = append(locals, obj)
		}
	}
	return locals
}

func isLocal(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.Kind() != types.PackageVar && v.Kind() != types.FieldVar
}

// isA reports whether n has the type N.
func isA[N ast.Node](n ast.Node) bool {
	_, ok := n.(N)
	return ok
}
