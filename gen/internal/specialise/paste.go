package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// pasteState is what a writer knows of the seam bodies that it pastes into its declaration.
// Most declarations call no seam, so the maps are nil until the first body is pasted.
type pasteState struct {
	// mayExit is set while the end of the current body is also the end of the function that it
	// is pasted into. Only then do defer and return keep their meaning.
	mayExit bool
	// variableArgs maps a body's parameter to the variable that was passed for it.
	variableArgs map[types.Object]types.Object
	// constantArgs maps a body's parameter to the expression that is written in its place.
	constantArgs map[types.Object]ast.Expr
	// wrapped maps the last parameter of a wrapping body to a function that writes the code
	// which a call of that parameter runs.
	wrapped map[types.Object]func(place) string
	// declaredBy maps each name that pasting has added to the function to the body that declares it.
	declaredBy map[string]*seamBody
}

// checkMayExit refuses a defer or return that pasting would give another meaning.
func (w *writer) checkMayExit(s ast.Stmt) {
	if !w.mayExit {
		keyword, _, _ := strings.Cut(w.textOf(s), " ")
		w.failf(s.Pos(), "this %s would reach beyond its body in %s, where more follows the seam", keyword, w.decl.object.Name())
	}
}

// activeBodies returns, in a new slice, the bodies of a seam whose options hold.
func (w *writer) activeBodies(seam types.Object) []*seamBody {
	bodies := slices.Clone(w.bodiesOf[seam])
	return slices.DeleteFunc(bodies, func(b *seamBody) bool { return !w.Options[b.option] })
}

func signatureOf(seam types.Object) *types.Signature { return seam.Type().(*types.Signature) }

// isPredicate reports whether a seam returns a bool, which is true if that of any body is.
func isPredicate(seam types.Object) bool {
	results := signatureOf(seam).Results()
	returnsBool := results.Len() == 1 && results.At(0).Type() == types.Typ[types.Bool]
	return returnsBool && !isWrapper(seam)
}

// isWrapper reports whether a seam's last parameter is a function, which its bodies wrap as
// middleware wraps a handler.
func isWrapper(seam types.Object) bool {
	params := signatureOf(seam).Params()
	if params.Len() == 0 {
		return false
	}
	_, ok := params.At(params.Len() - 1).Type().(*types.Signature)
	return ok
}

// returnedExpressions returns the x of each active body of a seam, if all have the form "return x".
func (w *writer) returnedExpressions(seam types.Object) (results []ast.Expr, ok bool) {
	if isWrapper(seam) {
		return nil, false
	}
	for _, body := range w.activeBodies(seam) {
		statements := body.function.Body.List
		if len(statements) != 1 {
			return nil, false
		}
		only, isReturn := statements[0].(*ast.ReturnStmt)
		if !isReturn || len(only.Results) != 1 {
			return nil, false
		}
		results = append(results, only.Results[0])
	}
	return results, true
}

// pasteExpression writes a call of a seam that stands inside an expression.
func (w *writer) pasteExpression(call *ast.CallExpr, seam types.Object) exprText {
	results, ok := w.returnedExpressions(seam)
	if !ok {
		w.failf(call.Pos(), "seam.%s stands in an expression, so each of its bodies must be one return", seam.Name())
	}
	for _, body := range w.activeBodies(seam) {
		w.bindArguments(call, body)
	}
	if isPredicate(seam) {
		return w.logical(call, token.LOR, " ", results...)
	}
	if len(results) != 1 {
		w.failf(call.Pos(), "seam.%s needs one body, and has %d in this variant", seam.Name(), len(results))
	}
	return w.expression(results[0])
}

// pasteStatements writes the statements that e runs, if e calls a seam or the function that a
// body wraps. Otherwise pasted is false, and e must be written as an expression.
func (w *writer) pasteStatements(e ast.Expr, at place) (text string, pasted bool) {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return "", false
	}
	if writeWrapped := w.wrapped[w.objectOf(call.Fun)]; writeWrapped != nil {
		return writeWrapped(at), true
	}
	seam := w.calledSeam(call)
	if seam == nil {
		return "", false
	}
	bodies := w.activeBodies(seam)
	if isWrapper(seam) {
		return w.pasteNested(call, bodies, at), true
	}
	// Statements cannot combine the results of several bodies, or supply that of none.
	if signatureOf(seam).Results().Len() > 0 && len(bodies) != 1 {
		return "", false
	}
	var texts []string
	for i, body := range bodies {
		w.bindArguments(call, body)
		text := w.pasteBody(body.function, at.ofItem(i, len(bodies)))
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n"), true
}

// pasteNested writes the first of bodies around the others, and those around the call's last argument.
func (w *writer) pasteNested(call *ast.CallExpr, bodies []*seamBody, at place) string {
	if len(bodies) == 0 {
		innermost, ok := call.Args[len(call.Args)-1].(*ast.FuncLit)
		if !ok {
			w.failf(call.Pos(), "what a seam surrounds must be a function literal")
		}
		return w.pasteBody(innermost, at)
	}
	outer, inner := bodies[0], bodies[1:]
	params := w.bindArguments(call, outer)
	next := params[len(params)-1]
	w.wrapped[next] = func(at place) string { return w.pasteNested(call, inner, at) }
	return w.pasteBody(outer.function, at)
}

// pasteBody writes the statements of a function literal, for use outside it.
func (w *writer) pasteBody(function *ast.FuncLit, at place) string {
	outerMayExit := w.mayExit
	w.mayExit = outerMayExit && at == atEnd
	text := w.blockContents(function.Body, atEnd)
	w.mayExit = outerMayExit
	return text
}

// bindArguments makes the parameters of body stand for the arguments of call, and returns the parameters.
func (w *writer) bindArguments(call *ast.CallExpr, body *seamBody) []types.Object {
	if w.variableArgs == nil {
		w.variableArgs = map[types.Object]types.Object{}
		w.constantArgs = map[types.Object]ast.Expr{}
		w.wrapped = map[types.Object]func(place) string{}
		w.declaredBy = map[string]*seamBody{}
	}
	var params []types.Object
	for _, field := range body.function.Type.Params.List {
		for _, name := range field.Names {
			w.bindArgument(name, call.Args[len(params)])
			params = append(params, w.info.Defs[name])
		}
	}
	w.checkNoNameClashes(body, params)
	return params
}

func (w *writer) bindArgument(paramName *ast.Ident, arg ast.Expr) {
	if isA[*ast.FuncLit](arg) {
		return // it is the wrapped code, which is pasted where the body calls it
	}
	param := w.info.Defs[paramName]
	if w.isConstantArgument(arg) {
		w.constantArgs[param] = arg
		return
	}
	// The body's text keeps the parameter's name, so the variable must have that name too.
	variable, isVariable := arg.(*ast.Ident)
	namesAgree := isVariable && (variable.Name == paramName.Name || paramName.Name == "_")
	if !namesAgree {
		w.failf(arg.Pos(), "this argument must be a variable called %s, as at %s", paramName.Name, w.fset.Position(paramName.Pos()))
	}
	delete(w.constantArgs, param) // an earlier call of the seam may have passed one
	w.variableArgs[param] = w.objectOf(arg)
}

// isConstantArgument reports whether an argument means the same wherever a body mentions it: a
// name from another package, or a call of a seam that has no parameters and no effects.
func (w *writer) isConstantArgument(arg ast.Expr) bool {
	switch arg := arg.(type) {
	case *ast.SelectorExpr:
		_, imported := w.objectOf(arg.X).(*types.PkgName)
		return imported
	case *ast.CallExpr:
		return len(arg.Args) == 0 && w.calledSeam(arg) != nil && w.isPure(arg)
	}
	return false
}

// checkNoNameClashes refuses a variable of body whose name the enclosing function or another
// pasted body uses too. That matters only if other code comes to lie in the variable's scope.
func (w *writer) checkNoNameClashes(body *seamBody, params []types.Object) {
	block := body.function.Body
	// Other code follows the body's end, and replaces each call of the wrapped function.
	otherCode := []token.Pos{block.Rbrace - 1}
	for n := range ast.Preorder(block) {
		if call, ok := n.(*ast.CallExpr); ok && slices.Contains(params, w.objectOf(call.Fun)) {
			otherCode = append(otherCode, call.Pos())
		}
	}
	for _, local := range w.localsIn(block) {
		if !slices.ContainsFunc(otherCode, local.Parent().Contains) {
			continue
		}
		earlier := w.declaredBy[local.Name()]
		inOtherBody := earlier != nil && earlier != body
		if inOtherBody || w.declaresLocal(local.Name()) {
			w.failf(local.Pos(), "%s is declared in %s too, where this body lands: rename one", local.Name(), w.decl.object.Name())
		}
		w.declaredBy[local.Name()] = body
	}
}

// declaresLocal reports whether the current declaration has a local of this name before any pasting.
func (w *writer) declaresLocal(name string) bool {
	return slices.ContainsFunc(w.localsIn(w.decl.syntax), func(local types.Object) bool { return local.Name() == name })
}
