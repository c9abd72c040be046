package resolve

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/poolgen/poolgen/spec"
)

// These are the values for the parameter of types.LookupFieldOrMethod that says whether a T also
// has the methods of *T.
const (
	addressable    = true
	notAddressable = false
)

// callee is a function, method or field that a spec names.
type callee struct {
	name      Expr
	signature *types.Signature // a field's is that of a method which returns it
	isField   bool
	owner     *receiver // nil for a plain function
}

// receiver is the type before the dot in a method's or field's name.
type receiver struct {
	typ      types.Type
	spelling Expr
}

// function resolves the value of a key that names a function. It returns nil
// for an absent key and after an error.
func (r *poolResolver) function(text spec.Text, want signature) *Func {
	fn, _ := r.functionAndType(text, want)
	return fn
}

// functionAndType resolves a key that names a function, and also returns the signature that it found.
func (r *poolResolver) functionAndType(text spec.Text, want signature) (*Func, *types.Signature) {
	if !text.IsSet() {
		return nil, nil
	}
	target := r.lookUp(r.expressions[text])
	if target == nil || r.typesFailed {
		r.failed = true
		return nil, nil
	}

	form := Plain
	if target.owner != nil {
		var ok bool
		form, ok = r.bindOwner(text, target, &want)
		if !ok {
			return nil, nil
		}
		r.needs = append(r.needs, r.buildsWithMethod(target.owner.typ, target.name.String()))
	}
	fn := want.match(target.signature)
	if fn == nil {
		r.failf(text.Pos, "%s %s does not fit: found %s, wanted %s%s",
			want.key, oneLine(text.Value), r.showFound(target.signature), r.showWanted(want), r.handlerHint(target.signature, want))
		return nil, nil
	}
	fn.Form, fn.Name = form, target.name
	if want.anyResult == "" {
		r.recordType(fn, target.owner, target.signature, want)
	}
	return fn, target.signature
}

// lookUp finds what e names, or reports an error and returns nil.
func (s *scope) lookUp(e *expression) *callee {
	if e == nil {
		return nil
	}
	if selector, ok := e.syntax.(*ast.SelectorExpr); ok && e.imports[types.ExprString(selector.X)] == nil {
		left, ok := s.evaluate(e, selector.X)
		if !ok {
			return nil
		}
		if left.IsType() {
			return s.lookUpMember(e, ast.Unparen(selector.X), selector.Sel.Name)
		}
	}

	value, ok := s.evaluate(e, e.syntax)
	if !ok {
		return nil
	}
	name := e.spell(e.syntax)
	var found *types.Signature
	if value.IsValue() {
		found, _ = value.Type.Underlying().(*types.Signature)
	}
	switch {
	case value.IsBuiltin():
		s.errorf(e.text.Pos, "%s is built in: wrap it in a function of your own", name)
	case found == nil:
		s.errorf(e.text.Pos, "%s is not a function", name)
	case found.TypeParams().Len() > 0:
		s.errorf(e.text.Pos, "%s is generic: give all its type arguments in brackets", name)
	default:
		return &callee{name: name, signature: found}
	}
	return nil
}

// lookUpMember finds a method or field of the type that ownerSyntax spells.
// Unlike in Go, T.Method also names a method of *T.
func (s *scope) lookUpMember(e *expression, ownerSyntax ast.Expr, name string) *callee {
	owner := &receiver{typ: s.typeOf(e, ownerSyntax), spelling: e.spell(ownerSyntax)}
	if owner.typ == nil {
		return nil
	}
	member, _, needsPointer := types.LookupFieldOrMethod(owner.typ, notAddressable, s.pkg(), name)
	if member == nil && needsPointer {
		owner = &receiver{typ: types.NewPointer(owner.typ), spelling: e.spell(&ast.StarExpr{X: ownerSyntax})}
		member, _, _ = types.LookupFieldOrMethod(owner.typ, notAddressable, s.pkg(), name)
	}

	target := &callee{name: Expr{{Text: name}}, owner: owner}
	switch member := member.(type) {
	case *types.Func:
		target.signature = member.Signature()
	case *types.Var:
		results := types.NewTuple(types.NewParam(member.Pos(), member.Pkg(), "", member.Type()))
		target.signature = types.NewSignatureType(nil, nil, nil, nil, results, false)
		target.isField = true
	default:
		if named, ok := pointee(owner.typ).(*types.Named); ok && !token.IsExported(name) {
			if hidden, _, _ := types.LookupFieldOrMethod(named, addressable, named.Obj().Pkg(), name); hidden != nil {
				s.errorf(e.text.Pos, "%s is not exported by package %s", name, hidden.Pkg().Name())
				return nil
			}
		}
		s.errorf(e.text.Pos, "%s has no method or field %s", owner.spelling, name)
		return nil
	}
	return target
}

// bindOwner decides which value a method is called on, and drops that value
// from want's parameters.
func (r *poolResolver) bindOwner(text spec.Text, target *callee, want *signature) (form Form, ok bool) {
	name := oneLine(text.Value)
	owns := func(t types.Type) bool { return t != nil && types.Identical(pointee(t), pointee(target.owner.typ)) }
	if target.isField {
		if want.anyResult == "" || !owns(r.task) {
			r.failf(text.Pos, "%s is a field: only queue.by, coalesce.by and weight.by can name one, and only of the task", name)
			return 0, false
		}
		want.params = nil
		return TaskField, true
	}

	// If the task and the state have one type, the method is called on the task.
	for _, form := range []Form{TaskMethod, StateMethod} {
		i := slices.IndexFunc(want.params, func(p parameter) bool { return p.method == form && owns(p.typ) })
		if i < 0 {
			continue
		}
		if method, _, _ := types.LookupFieldOrMethod(want.params[i].typ, addressable, r.pkg(), target.name.String()); method == nil {
			r.failf(text.Pos, "%s cannot be called on %s, a pointer to an interface", name, r.show(want.params[i].typ))
			return 0, false
		}
		want.params = slices.Concat(want.params[:i], want.params[i+1:])
		return form, true
	}

	switch {
	case owns(r.task) && want.key == "handler" && r.batches():
		r.failf(text.Pos, "%s is a method of one task, but with batch the handler gets many: name a %s, or remove batch", name, r.showWanted(*want))
	case owns(r.task):
		r.failf(text.Pos, "%s is a method of the task, but %s is called without one", name, want.key)
	case owns(r.state):
		r.failf(text.Pos, "%s is a method of the worker's state, but %s is called without one", name, want.key)
	case r.receiver != nil && !owns(r.receiver.typ):
		r.failf(text.Pos, "%s needs a receiver of type %s, but the constructor already takes %s, and a pool has at most one", name, target.owner.spelling, r.receiver.spelling)
	default:
		// A pointer serves for the methods of both T and *T.
		if r.receiver == nil || (isPointer(target.owner.typ) && !isPointer(r.receiver.typ)) {
			r.receiver = target.owner
		}
		return ReceiverMethod, true
	}
	return 0, false
}

func isPointer(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Pointer)
	return ok
}

// pointee returns T for both T and *T.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}
