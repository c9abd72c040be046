package resolve

import (
	"go/types"
	"slices"
)

// recordType records the type of a function that fits want, in the spec's own spelling, which holds on
// every platform. owner is nil for a plain function.
func (r *poolResolver) recordType(fn *Func, owner *receiver, found *types.Signature, want signature) {
	fn.Type = new(FuncType)
	params := typesOf(found.Params())
	if owner != nil {
		fn.Type.Owner = owner.spelling
	}
	if fn.TakesContext {
		fn.Type.Params = []Expr{standardType("context", "Context")}
		params = params[1:]
	}
	for i, param := range params {
		fn.Type.Params = append(fn.Type.Params, r.spellIfIdentical(param, want.params[i].typ))
	}
	if want.result != nil {
		fn.Type.Results = []Expr{r.spellIfIdentical(found.Results().At(0).Type(), want.result)}
	}
	if fn.ReturnsContext {
		fn.Type.Results = append(fn.Type.Results, standardType("context", "Context"))
	}
	if fn.ReturnsError {
		fn.Type.Results = append(fn.Type.Results, Expr{{Text: "error"}})
	}
}

// spellIfIdentical returns the pool's spelling of own, or nil unless found is known to be that very type.
func (r *poolResolver) spellIfIdentical(found, own types.Type) Expr {
	switch {
	case own == durationType && isNamed(found, "time", "Duration"):
		return standardType("time", "Duration")
	case !types.Identical(found, own) || isInvalid(found):
		return nil
	}
	return r.spellPoolType(own)
}

// spellPoolType spells a type that the pool passes to a function or gets from one.
func (r *poolResolver) spellPoolType(t types.Type) Expr {
	switch t {
	case r.task:
		return r.pool.Task
	case r.result:
		return r.pool.Result
	case r.state:
		return r.pool.State
	}
	if batch, ok := t.(*types.Slice); ok {
		return slices.Concat(Expr{{Text: "[]"}}, r.spellPoolType(batch.Elem()))
	}
	return r.spellType(t)
}

func standardType(pkg, name string) Expr {
	return Expr{{Import: &Import{Path: pkg, Name: pkg, Qualifier: pkg}}, {Text: "." + name}}
}
