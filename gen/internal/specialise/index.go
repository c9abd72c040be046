package specialise

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (p *program) indexStructs(f *file) {
	for n := range ast.Preorder(f.syntax) {
		spec, ok := n.(*ast.TypeSpec)
		if !ok {
			continue
		}
		if structType, ok := spec.Type.(*ast.StructType); ok {
			p.structs[p.info.Defs[spec.Name]] = structType
		}
	}
}

// indexComments records the file's //poolgen:doc comments, and its own //poolgen:if condition.
func (p *program) indexComments(f *file) {
	for _, group := range f.syntax.Comments {
		// Parsing each line's condition now reports a bad one even if no variant has that line.
		for _, line := range group.List {
			p.lineCondition(line.Pos(), line.Text)
		}
		if target, ok := strings.CutPrefix(group.List[0].Text, "//poolgen:doc "); ok {
			p.docAdditions[target] = append(p.docAdditions[target], docAddition{file: f, lines: group.List[1:]})
		} else if group.End() < f.syntax.Package {
			f.condition = p.directiveCondition(group)
		}
	}
}

func (p *program) indexDeclarations(f *file) {
	for _, syntax := range f.syntax.Decls {
		d := &declaration{file: f, syntax: syntax}
		var doc *ast.CommentGroup
		switch syntax := syntax.(type) {
		case *ast.FuncDecl:
			doc = syntax.Doc
			d.object = p.info.Defs[syntax.Name]
			if syntax.Recv != nil {
				d.receiver = p.typeName(syntax.Recv.List[0].Type)
			}
		case *ast.GenDecl:
			doc = syntax.Doc
			d.object = p.indexGenDecl(syntax)
		}
		isOption := d.receiver == p.lookUp("Options")
		if d.object == nil || isOption {
			continue
		}
		d.condition = p.directiveCondition(doc)
		p.declarations = append(p.declarations, d)
		p.declarationOf[d.object] = d
		p.methodsOf[d.receiver] = append(p.methodsOf[d.receiver], d)
	}
}

// indexGenDecl returns the type, variable or constant that decl declares. It returns nil for
// imports, and for "var _ = ...", whose call of plug, plugAt or bind it records.
func (p *program) indexGenDecl(decl *ast.GenDecl) types.Object {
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

func (p *program) indexPlugOrBind(value ast.Expr) {
	if call, ok := value.(*ast.CallExpr); ok {
		generic, isGeneric := call.Fun.(*ast.IndexListExpr)
		switch {
		case isGeneric && p.denotes(generic.X, "bind"):
			p.indexBinding(generic.Indices[0], generic.Indices[1], call.Args[0])
			return
		case p.denotes(call.Fun, "plug"):
			p.indexBody(0, call.Args[0], call.Args[1], call.Args[2])
			return
		case p.denotes(call.Fun, "plugAt"):
			p.indexBody(p.layerNamed(call.Args[0]), call.Args[1], call.Args[2], call.Args[3])
			return
		}
	}
	p.failf(value.Pos(), "var _ is only for plug, plugAt and bind")
}

// indexBinding records bind[standIn, chosen](option).
func (p *program) indexBinding(standIn, chosen, option ast.Expr) {
	key := p.typeName(standIn)
	b := binding{option: p.optionNamed(option), chosen: p.typeName(chosen)}
	p.bindings[key] = append(p.bindings[key], b)
}

// indexBody records plugAt(layer, option, seamAddress, body).
func (p *program) indexBody(layer int64, option, seamAddress, body ast.Expr) {
	function, ok := body.(*ast.FuncLit)
	if !ok {
		p.failf(body.Pos(), "the body of a seam must be a function literal")
	}
	p.checkCanBePasted(function)
	seam := p.seamAt(seamAddress)
	b := &seamBody{option: p.optionNamed(option), layer: layer, function: function}
	p.bodiesOf[seam] = append(p.bodiesOf[seam], b)
}

// checkCanBePasted refuses the code that would mean something else outside a function of its own.
func (p *program) checkCanBePasted(body *ast.FuncLit) {
	if results := body.Type.Results; results != nil && results.List[0].Names != nil {
		p.failf(results.Pos(), "the body of a seam cannot name its results")
	}
	// Once pasted, a parameter is the caller's variable and not a copy of it.
	checkNotParameter := func(target ast.Expr) {
		obj := p.objectOf(target)
		if obj != nil && body.Type.Pos() <= obj.Pos() && obj.Pos() < body.Type.End() {
			p.failf(target.Pos(), "the body of a seam cannot assign its parameter %s", p.textOf(target))
		}
	}
	ast.PreorderStack(body.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				checkNotParameter(target)
			}
		case *ast.IncDecStmt:
			checkNotParameter(n.X)
		case *ast.CallExpr:
			if p.isPredeclared(n.Fun, "recover") && !slices.ContainsFunc(stack, isA[*ast.FuncLit]) {
				p.failf(n.Pos(), "the body of a seam cannot call recover: defer a function that does")
			}
		}
		return true
	})
}

// checkDocAdditions refuses a //poolgen:doc comment whose target does not exist.
func (p *program) checkDocAdditions() {
	for target, additions := range p.docAdditions {
		name, memberName, isMember := strings.Cut(target, ".")
		obj := p.lookUp(name)
		if obj != nil && isMember {
			obj = p.member(obj, memberName)
		}
		if obj == nil {
			p.failf(additions[0].lines[0].Pos(), "there is no %s to add this comment to", target)
		}
	}
}

// optionNamed returns "X" for the expression Options.X.
func (p *program) optionNamed(e ast.Expr) string {
	option := p.selectedFrom(e, "Options")
	if option == nil {
		p.failf(e.Pos(), "expected an option, such as Options.Result")
	}
	return option.Name()
}

// layerNamed returns the value of the constant that e names.
func (p *program) layerNamed(e ast.Expr) int64 {
	layer, ok := p.objectOf(e).(*types.Const)
	if !ok {
		p.failf(e.Pos(), "expected the name of a layer")
	}
	value, _ := constant.Int64Val(layer.Val())
	return value
}

// seamAt returns the seam X for the expression &seam.X.
func (p *program) seamAt(e ast.Expr) types.Object {
	var seam types.Object
	if address, ok := e.(*ast.UnaryExpr); ok {
		seam = p.selectedFrom(address.X, "seam")
	}
	if seam == nil {
		p.failf(e.Pos(), "expected a seam, such as &seam.Init")
	}
	return seam
}
