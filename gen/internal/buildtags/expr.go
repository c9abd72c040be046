// Package buildtags reasons about build constraints: which builds take a file in, whether one
// constraint follows from another, and which build satisfies one. A nil constraint always holds.
package buildtags

import (
	"go/build/constraint"
	"go/version"
	"slices"
)

// Parse returns a //go:build expression, or nil for anything else.
func Parse(text string) constraint.Expr {
	expr, _ := constraint.Parse("//go:build " + text)
	return expr
}

// And holds where both do.
func And(x, y constraint.Expr) constraint.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &constraint.AndExpr{X: x, Y: y}
}

// Any holds where one of exprs does, and always if there are none.
func Any(exprs []constraint.Expr) constraint.Expr {
	if len(exprs) == 0 || slices.Contains(exprs, nil) {
		return nil
	}
	union := exprs[0]
	for _, expr := range exprs[1:] {
		if !Implies(expr, union) {
			union = &constraint.OrExpr{X: union, Y: expr}
		}
	}
	return union
}

// Narrow is And, but leaves need out if expr implies it.
func Narrow(expr, need constraint.Expr) constraint.Expr {
	if Implies(expr, need) {
		return expr
	}
	return And(expr, need)
}

// Implies reports whether y is known to hold in every build in which x does.
func Implies(x, y constraint.Expr) bool {
	if y == nil || x != nil && x.String() == y.String() {
		return true
	}
	free := slices.DeleteFunc(tagsIn(And(x, y)), isPlatform)
	if len(free) > maxFreeTags {
		return false
	}
	for target := range (Target{}).variations(free) {
		if target.Satisfies(x) && !target.Satisfies(y) {
			return false
		}
	}
	return true
}

// WithLanguage keeps expr from lowering a file's language below a version such as go1.23, as
// the release that a //go:build line requires otherwise does.
func WithLanguage(expr constraint.Expr, least string) constraint.Expr {
	if expr == nil {
		return nil
	}
	if required := constraint.GoVersion(expr); required != "" && version.Compare(required, least) < 0 {
		return And(expr, &constraint.TagExpr{Tag: least})
	}
	return expr
}

// tagsIn returns the tags of expr, sorted.
func tagsIn(expr constraint.Expr) []string {
	var tags []string
	expr.Eval(func(tag string) bool { // it visits them all
		tags = append(tags, tag)
		return false
	})
	slices.Sort(tags)
	return slices.Compact(tags)
}
