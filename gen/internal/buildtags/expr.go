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

// And returns the constraint that holds where both x and y do.
func And(x, y constraint.Expr) constraint.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &constraint.AndExpr{X: x, Y: y}
}

// Any returns the constraint that holds where one of exprs does. With no exprs, it always holds.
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

// Narrow returns "expr && need", or only expr if that implies need.
func Narrow(expr, need constraint.Expr) constraint.Expr {
	if Implies(expr, need) {
		return expr
	}
	return And(expr, need)
}

// Implies reports whether y is known to hold in every build in which x does.
func Implies(x, y constraint.Expr) bool {
	if y == nil {
		return true
	}
	if x != nil && x.String() == y.String() {
		return true
	}
	// Try every port with every combination of the other tags, unless there are too many.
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

// WithLanguage returns expr, made to require at least a version such as go1.23. The release that a
// //go:build line requires sets the file's language version, which must not fall below that.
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
	expr.Eval(func(tag string) bool { // Eval visits every tag, whatever the answers
		tags = append(tags, tag)
		return false
	})
	slices.Sort(tags)
	return slices.Compact(tags)
}
