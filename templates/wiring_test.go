package templates

import (
	"cmp"
	"reflect"
	"slices"
)

// wire gives each seam the meaning that seams.go describes, with the bodies that opt selects.
func wire() {
	seams := reflect.ValueOf(&seam).Elem()
	for i := range seams.NumField() {
		field := seams.Field(i)
		own := slices.DeleteFunc(slices.Clone(plugs), func(p plugged) bool { return p.seam != field.Addr().Interface() || !p.when(opt) })
		slices.SortStableFunc(own, func(a, b plugged) int { return cmp.Compare(a.layer, b.layer) })
		var bodies []reflect.Value
		for _, p := range own {
			bodies = append(bodies, reflect.ValueOf(p.body))
		}
		field.Set(reflect.MakeFunc(field.Type(), combine(field.Type(), bodies)))
	}
}

func combine(signature reflect.Type, bodies []reflect.Value) func([]reflect.Value) []reflect.Value {
	if last := signature.NumIn() - 1; last >= 0 && signature.In(last).Kind() == reflect.Func {
		return func(args []reflect.Value) []reflect.Value {
			inner := args[last]
			for _, body := range slices.Backward(bodies) {
				surrounded := append(slices.Clone(args[:last]), inner)
				inner = reflect.MakeFunc(signature.In(last), func([]reflect.Value) []reflect.Value { return body.Call(surrounded) })
			}
			return inner.Call(nil)
		}
	}
	return func(args []reflect.Value) (results []reflect.Value) {
		for result := range signature.Outs() {
			results = append(results, reflect.Zero(result))
		}
		for _, body := range bodies {
			results = body.Call(args)
			if len(results) == 1 && results[0].Kind() == reflect.Bool && results[0].Bool() {
				break
			}
		}
		return results
	}
}
