package resolve

import (
	"fmt"
	"go/types"

	"github.com/poolgen/poolgen/spec"
)

// priorityProblem says why a queue cannot be ordered by key, or returns the empty string.
func (s *scope) priorityProblem(key types.Type) string {
	if isOrdered(key) || hasCompare(key, key) {
		return ""
	}
	problem := "but a priority queue needs an integer, a float, a string, or a type K with a method Compare(K) int"
	if pointer := types.NewPointer(key); hasCompare(pointer, pointer) {
		problem += fmt.Sprintf(", as %s is", s.show(pointer))
	} else if hasCompare(pointer, key) {
		problem += ", whose receiver is a K and not a pointer to one"
	}
	return problem
}

// needsCompare reports whether the queue must order a valid key by its method Compare. An ordered
// type keeps its natural order, whatever methods it has.
func needsCompare(key types.Type, kind spec.QueueKind) bool {
	return kind == spec.Priority && !isUnknown(key) && !isOrdered(key)
}

func isOrdered(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsOrdered != 0
}

// hasCompare reports whether receiver has the method Compare(operand) int.
func hasCompare(receiver, operand types.Type) bool {
	params, results := tupleOf([]types.Type{operand}), tupleOf([]types.Type{types.Typ[types.Int]})
	method := types.NewMethodSet(receiver).Lookup(nil, "Compare")
	want := types.NewSignatureType(nil, nil, nil, params, results, false)
	return method != nil && types.Identical(method.Type(), want)
}
