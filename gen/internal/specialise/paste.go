package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// pasteState is what a writer knows of the bodies that it is in the middle of.
type pasteState struct {
	// mayExit says that the end of the present body is that of the function which it lands in,
	// so that defer and return mean the same there.
	mayExit   bool
	arguments map[types.Object]types.Object           // by parameter
	values    map[types.Object]ast.Expr               // by parameter, where the argument is no variable
	inner     map[types.Object]func(last bool) string // by parameter: writes what a body surrounds
	pasted    map[string]*seamBody                    // the names that bodies have brought into the function
}

func (w *writer) checkExit(s ast.Stmt) {
	if !w.mayExit {
		keyword, _, _ := strings.Cut(w.textOf(s), " ")
		w.failf(s.Pos(), "this %s would reach beyond its body in %s, where more follows the seam", keyword, w.decl.object.Name())
	}
}

// activeBodies returns those that the variant plugs into a seam.
func (w *writer) activeBodies(seam types.Object) []*seamBody {
	return slices.DeleteFunc(slices.Clone(w.plugs[seam]), func(p *seamBody) bool { return !w.Options[p.option] })
}

func signatureOf(seam types.Object) *types.Signature { return seam.Type().(*types.Signature) }

func returnsBool(seam types.Object) bool {
	results := signatureOf(seam).Results()
	return results.Len() == 1 && results.At(0).Type() == types.Typ[types.Bool] && !surrounds(seam)
}

func surrounds(seam types.Object) bool {
	params := signatureOf(seam).Params()
	if params.Len() == 0 {
		return false
	}
	_, ok := params.At(params.Len() - 1).Type().(*types.Signature)
	return ok
}

// returnedExpressions returns what the bodies of a seam return, if that is all they do.
func (w *writer) returnedExpressions(seam types.Object) (operands []ast.Expr, ok bool) {
	for _, p := range w.activeBodies(seam) {
		list := p.body.Body.List
		if len(list) != 1 || !isA[*ast.ReturnStmt](list[0]) || len(list[0].(*ast.ReturnStmt).Results) != 1 {
			return nil, false
		}
		operands = append(operands, list[0].(*ast.ReturnStmt).Results[0])
	}
	return operands, !surrounds(seam)
}

// pasteExpression writes a call of a seam that stands inside an expression.
func (w *writer) pasteExpression(call *ast.CallExpr, seam types.Object) exprText {
	operands, ok := w.returnedExpressions(seam)
	if !ok {
		w.failf(call.Pos(), "seam.%s stands in an expression, so each of its bodies must be one return", seam.Name())
	}
	for _, p := range w.activeBodies(seam) {
		w.bindArguments(call, p)
	}
	if returnsBool(seam) {
		return w.logical(call, token.LOR, " ", operands...)
	}
	if len(operands) != 1 {
		w.failf(call.Pos(), "seam.%s needs one body, and has %d in this variant", seam.Name(), len(operands))
	}
	return w.expression(operands[0])
}

// paste writes e, if that is a call of a seam or of what a body surrounds, as statements.
func (w *writer) paste(e ast.Expr, last bool) (text string, pasted bool) {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return "", false
	}
	if inner := w.inner[w.objectOf(call.Fun)]; inner != nil {
		return inner(last), true
	}
	seam := w.memberOf(call.Fun, "seam")
	if seam == nil {
		return "", false
	}
	plugs := w.activeBodies(seam)
	if surrounds(seam) {
		return w.pasteNested(call, plugs, last), true
	}
	if signatureOf(seam).Results().Len() > 0 && len(plugs) != 1 {
		return "", false
	}
	var texts []string
	for i, p := range plugs {
		w.bindArguments(call, p)
		if text := w.body(p.body, last && i == len(plugs)-1); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n"), true
}

// pasteNested writes the first of plugs around the others, and those around the call's last argument.
func (w *writer) pasteNested(call *ast.CallExpr, plugs []*seamBody, last bool) string {
	if len(plugs) == 0 {
		innermost, ok := call.Args[len(call.Args)-1].(*ast.FuncLit)
		if !ok {
			w.failf(call.Pos(), "what a seam surrounds must be a function literal")
		}
		return w.body(innermost, last)
	}
	params := w.bindArguments(call, plugs[0])
	if w.inner == nil {
		w.inner = map[types.Object]func(bool) string{}
	}
	w.inner[params[len(params)-1]] = func(last bool) string { return w.pasteNested(call, plugs[1:], last) }
	return w.body(plugs[0].body, last)
}

func (w *writer) body(body *ast.FuncLit, last bool) string {
	mayExit := w.mayExit
	w.mayExit = mayExit && last
	defer func() { w.mayExit = mayExit }()
	return w.contents(body.Body, true)
}

// bindArguments makes the parameters of p stand for the arguments of call, and returns them.
func (w *writer) bindArguments(call *ast.CallExpr, p *seamBody) (params []types.Object) {
	if w.arguments == nil {
		w.arguments, w.values, w.pasted = map[types.Object]types.Object{}, map[types.Object]ast.Expr{}, map[string]*seamBody{}
	}
	for _, field := range p.body.Type.Params.List {
		for _, name := range field.Names {
			arg, param := call.Args[len(params)], w.info.Defs[name]
			params = append(params, param)
			if isA[*ast.FuncLit](arg) {
				continue
			}
			if w.isFixed(arg) {
				w.values[param] = arg
				continue
			}
			if id, ok := arg.(*ast.Ident); !ok || id.Name != name.Name && name.Name != "_" {
				w.failf(arg.Pos(), "this argument must be a variable called %s, as at %s", name.Name, w.fset.Position(name.Pos()))
			}
			delete(w.values, param)
			w.arguments[param] = w.objectOf(arg)
		}
	}
	w.checkNames(p, params)
	return params
}

// isFixed reports whether an argument means the same wherever a body mentions it: a name from
// another package, or a call of a seam that has no parameters and no effects.
func (w *writer) isFixed(arg ast.Expr) bool {
	switch arg := arg.(type) {
	case *ast.SelectorExpr:
		_, imported := w.objectOf(arg.X).(*types.PkgName)
		return imported
	case *ast.CallExpr:
		return len(arg.Args) == 0 && w.memberOf(arg.Fun, "seam") != nil && w.isPure(arg)
	}
	return false
}

// checkNames finds a name that p would bring into a scope where it already means something.
func (w *writer) checkNames(p *seamBody, params []types.Object) {
	reaches := []token.Pos{p.body.Body.Rbrace - 1} // the places at which other code sees the names of p
	for n := range ast.Preorder(p.body.Body) {
		if call, ok := n.(*ast.CallExpr); ok && slices.Contains(params, w.objectOf(call.Fun)) {
			reaches = append(reaches, call.Pos())
		}
	}
	for _, local := range w.localsIn(p.body.Body) {
		if !slices.ContainsFunc(reaches, local.Parent().Contains) {
			continue
		}
		named := func(other types.Object) bool { return other.Name() == local.Name() }
		if earlier := w.pasted[local.Name()]; earlier != nil && earlier != p || slices.ContainsFunc(w.localsIn(w.decl.syntax), named) {
			w.failf(local.Pos(), "%s is declared in %s too, where this body lands: rename one", local.Name(), w.decl.object.Name())
		}
		w.pasted[local.Name()] = p
	}
}

func (p *program) localsIn(root ast.Node) (locals []types.Object) {
	for n := range ast.Preorder(root) {
		if id, ok := n.(*ast.Ident); ok && id.Name != "_" && p.info.Defs[id] != nil && isLocal(p.info.Defs[id]) {
			locals = append(locals, p.info.Defs[id])
		}
	}
	return locals
}
