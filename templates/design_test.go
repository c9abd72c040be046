package templates

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var core = []string{"pool.go", "submit.go", "bulk.go", "future.go", "lifecycle.go", "balance.go", "worker.go", "run.go", "ring.go", "seams.go"}

// inComment finds the conditions that comments have.
var inComment = regexp.MustCompile(`^// \[[^\]]*\] |^//poolgen:if .*`)

// mentions returns the options that a declaration names, in its code or its comments.
func mentions(file *ast.File, decl ast.Decl, doc *ast.CommentGroup) []string {
	found := map[string]bool{}
	note := func(name string) {
		if _, isOption := reflect.TypeFor[Options]().MethodByName(name); isOption {
			found[name] = true
		}
	}
	for n := range ast.Preorder(decl) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if owner, ok := selector.X.(*ast.Ident); ok && slices.Contains([]string{"opt", "Options", "o"}, owner.Name) {
				note(selector.Sel.Name)
			}
		}
	}
	for _, group := range file.Comments {
		if group == doc || decl.Pos() < group.Pos() && group.End() < decl.End() {
			for _, line := range group.List {
				for _, word := range regexp.MustCompile(`\w+`).FindAllString(inComment.FindString(line.Text), -1) {
					note(word)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func TestOptionsStayInTheirPlace(t *testing.T) {
	names, err := filepath.Glob("*.go")
	must(t, err)
	fset := token.NewFileSet()
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
		must(t, err)
		for _, decl := range file.Decls {
			var doc *ast.CommentGroup
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				doc = decl.Doc
			case *ast.GenDecl:
				doc = decl.Doc
			}
			options := mentions(file, decl, doc)
			if len(options) > 3 && name != "callbacks.go" {
				t.Errorf("%s mentions %v: give some a seam, so that at most three are left", fset.Position(decl.Pos()), options)
			}
			for _, option := range options {
				if slices.Contains(core, name) && !slices.Contains([]string{"Result", "Stream", "Context", "Receiver"}, option) {
					t.Errorf("%s mentions %s: the core knows only what follows from the handler's signature", fset.Position(decl.Pos()), option)
				}
			}
		}
	}
}
