package resolve

import "go/types"

// resolveWeight resolves weight.by. The output converts what it gives to int64,
// so the package need not be able to name that type.
func (r *poolResolver) resolveWeight(want signature) {
	text := r.pool.Spec.Flow.Weight.By
	weigh, found := r.functionAndType(text, want)
	if weigh == nil {
		return
	}
	weight := found.Results().At(0).Type()
	if !isUnknown(weight) && !isInteger(weight) {
		r.failf(text.Pos, "weight.by gives %s, but a weight is an integer: name a function, method or field that gives one, such as a length in bytes", r.show(weight))
		return
	}
	r.pool.Weigh = weigh
}

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}
