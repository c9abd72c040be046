package templates

import (
	"reflect"
	"slices"
)

// The specialiser knows these functions, and leaves no call of them. Their bodies are what
// they mean when this package runs as it stands.

// plugged is one body of a seam.
type plugged struct {
	when       func(Options) bool
	layer      layer
	seam, body any
}

var (
	plugs    []plugged
	bindings []binding
)

// plug gives a seam a body, in the pools for which an option holds.
func plug[F any](when func(Options) bool, seam *F, body F) bool {
	return plugAt(setupLayer, when, seam, body)
}

// plugAt is plug for a body whose order among the others matters.
func plugAt[F any](at layer, when func(Options) bool, seam *F, body F) bool {
	plugs = append(plugs, plugged{when, at, seam, body})
	return true
}

// empty reports whether a seam has no body.
func empty[F any](seam *F) bool {
	return !slices.ContainsFunc(plugs, func(p plugged) bool { return p.seam == any(seam) && p.when(opt) })
}

// emptyBut is empty, and ignores some layers.
func emptyBut[F any](seam *F, ignored ...layer) bool {
	return !slices.ContainsFunc(plugs, func(p plugged) bool { return p.seam == any(seam) && p.when(opt) && !slices.Contains(ignored, p.layer) })
}

// pick is a conditional expression, for a condition on options and operands without effects.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

type binding struct {
	when            func(Options) bool
	standIn, chosen reflect.Type
}

// bind replaces a stand-in with a type that has its methods, in the pools for which an option holds.
func bind[StandIn, Chosen any](when func(Options) bool) bool {
	bindings = append(bindings, binding{when, reflect.TypeFor[StandIn](), reflect.TypeFor[Chosen]()})
	return true
}

// bound returns a pointer to a new value of the type that replaces StandIn.
func bound[StandIn any]() any {
	i := slices.IndexFunc(bindings, func(b binding) bool { return b.standIn == reflect.TypeFor[StandIn]() && b.when(opt) })
	return reflect.New(bindings[i].chosen).Interface()
}
