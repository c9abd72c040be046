package resolve

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var errorType = types.Universe.Lookup("error").Type()

// durationType stands in for time.Duration, which the package need not import.
var durationType types.Type = types.NewNamed(
	types.NewTypeName(token.NoPos, types.NewPackage("time", "time"), "Duration", nil), types.Typ[types.Int64], nil)

// signature is what a key of the spec asks of its function.
type signature struct {
	key              string
	context          bool // a ctx may come first
	params           []parameter
	result           types.Type // nil for none
	anyResult        string     // if set, there is one result of any type, and this is its name in messages
	err              presence   // whether the last result is an error
	mayReturnContext bool       // if it takes a ctx, it may return one
}

// parameter is a value that the pool passes.
type parameter struct {
	typ    types.Type
	method Form // the form of a call of this value's method, or Plain if it cannot be a receiver
}

// presence says whether a function must, may or must not have some part.
type presence int

const (
	absent presence = iota
	optional
	required
)

// present drops the parameters whose types the pool does not have.
func present(params ...parameter) []parameter {
	return slices.DeleteFunc(params, func(p parameter) bool { return p.typ == nil })
}

// match returns how to call a function of type found, or nil if it does not fit.
//
// The optional parts are told by counting, not by type, so a task that is a
// context.Context or a result that is an error is never mistaken for them.
func (want signature) match(found *types.Signature) *Func {
	var fn Func
	params, results := typesOf(found.Params()), typesOf(found.Results())
	if want.context && len(params) == len(want.params)+1 && isContext(params[0]) {
		fn.TakesContext = true
		params = params[1:]
	}
	if found.Variadic() || !slices.EqualFunc(params, want.params, accepts) {
		return nil
	}

	if want.mayReturnContext && fn.TakesContext && len(results) == 1 && isContext(results[0]) {
		fn.ReturnsContext = true
		results = nil
	}
	// Results must be identical: were assignable enough, a nil *MyError would
	// become a failure, and an error could pass for a result of type any.
	if want.result != nil || want.anyResult != "" {
		if len(results) == 0 {
			return nil
		}
		if want.anyResult == "" && !mayBeIdentical(results[0], want.result) {
			return nil
		}
		results = results[1:]
	}
	if want.err != absent && len(results) == 1 && mayBeIdentical(results[0], errorType) {
		fn.ReturnsError = true
	} else if len(results) > 0 || want.err == required {
		return nil
	}
	return &fn
}

// accepts reports whether the pool can pass arg for a parameter of type param.
func accepts(param types.Type, arg parameter) bool {
	if arg.typ == durationType && isNamed(param, "time", "Duration") {
		return true
	}
	return types.AssignableTo(arg.typ, param) || isUnknown(param)
}

func typesOf(tuple *types.Tuple) []types.Type {
	var list []types.Type
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// mayBeIdentical reports whether a and b are identical, or one is invalid. The compiler judges those.
func mayBeIdentical(a, b types.Type) bool {
	return types.Identical(a, b) || isInvalid(a) || isInvalid(b)
}

func isInvalid(t types.Type) bool { return types.Unalias(t) == types.Typ[types.Invalid] }

func isContext(t types.Type) bool { return isUnknown(t) || isNamed(t, "context", "Context") }

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg().Path() == path
}

// showFound spells a function's type without the names of its parameters.
func (s *scope) showFound(found *types.Signature) string {
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	return s.show(types.NewSignatureType(nil, nil, nil, unnamed(found.Params()), unnamed(found.Results()), found.Variadic()))
}

// showWanted spells a signature with its optional parts in brackets.
func (s *scope) showWanted(want signature) string {
	var list []string
	for _, param := range want.params {
		list = append(list, s.show(param.typ))
	}
	params := strings.Join(list, ", ")
	if want.context && params == "" {
		params = "[context.Context]"
	} else if want.context {
		params = "[context.Context,] " + params
	}

	var results string
	switch {
	case want.anyResult != "":
		results = " " + want.anyResult
	case want.result != nil:
		results = fmt.Sprintf(" (%s[, error])", s.show(want.result))
	case want.mayReturnContext:
		results = " or func(" + strings.Join(append([]string{"context.Context"}, list...), ", ") + ") context.Context"
	case want.err == optional:
		results = " [error]"
	case want.err == required:
		results = " error"
	}
	return "func(" + params + ")" + results
}
