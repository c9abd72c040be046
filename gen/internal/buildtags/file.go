package buildtags

import (
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"
)

// OfFile returns the constraint that a file has by its name, its //go:build line and its use of cgo.
func OfFile(name string, file *ast.File) constraint.Expr {
	expr, _ := constraint.Parse(Line(file)) // the go command reports one that is malformed
	tags := tagsInName(name)
	if slices.ContainsFunc(file.Imports, func(imp *ast.ImportSpec) bool { return imp.Path.Value == `"C"` }) {
		tags = append(tags, "cgo")
	}
	for _, tag := range tags {
		expr = Narrow(expr, &constraint.TagExpr{Tag: tag})
	}
	return expr
}

// Line returns a file's //go:build line, or "".
func Line(file *ast.File) string {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				return comment.Text
			}
		}
	}
	return ""
}

// IsIgnored reports whether a file's //go:build line cannot hold without the tag ignore.
func IsIgnored(file *ast.File) bool {
	expr, _ := constraint.Parse(Line(file))
	return needsIgnore(expr)
}

func needsIgnore(expr constraint.Expr) bool {
	switch expr := expr.(type) {
	case *constraint.TagExpr:
		return expr.Tag == "ignore"
	case *constraint.AndExpr:
		return needsIgnore(expr.X) || needsIgnore(expr.Y)
	case *constraint.OrExpr:
		return needsIgnore(expr.X) && needsIgnore(expr.Y)
	}
	return false
}

// tagsInName returns the system and the architecture that end a name such as poll_linux_arm64.go.
func tagsInName(name string) []string {
	name, _, _ = strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	switch n := len(words); {
	case n >= 2 && isSystem(words[n-2]) && isArchitecture(words[n-1]):
		return words[n-2:]
	case n >= 1 && (isSystem(words[n-1]) || isArchitecture(words[n-1])):
		return words[n-1:]
	}
	return nil
}
