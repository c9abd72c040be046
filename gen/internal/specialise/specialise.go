// Package specialise turns the templates into the engine of one pool, by the rules
// in package templates.
//
// Every step cuts or replaces byte ranges that the parser has found. Rewriting the
// syntax tree instead would lose comments or leave them behind.
package specialise

import (
	"go/parser"
	"go/token"
	"strings"
	"sync"

	"github.com/poolgen/poolgen/templates"
)

// Variant is what a spec decides about the engine.
type Variant struct {
	Options map[string]bool // by the names in templates/options.go
	Replace []string        // pairs of old and new text, such as xPoolQueue and the type that it stands for
	Absent  []string        // placeholder types whose parameters are cut
	Keep    []string        // fields that only the code around the engine uses
}

// Engine is the declarations of a variant, still under the templates' names.
// The first is the pool's type, which has no comment.
type Engine struct{ *source }

// New specialises the templates. They are part of the program, so a fault in them
// is a panic.
func New(v Variant) Engine {
	return v.apply(strings.NewReplacer(v.Replace...).Replace(allTemplates()))
}

func (v Variant) apply(template string) Engine {
	src := parse(v.foldComments(template))
	for _, step := range []func(*source){v.fold, v.cutParameters, v.prune} {
		for step(src); len(src.edits) > 0; step(src) {
			src = parse(src.edited())
		}
	}
	return Engine{src}
}

const packageClause = "package engine\n"

// allTemplates is one file with the declarations of all the templates.
var allTemplates = sync.OnceValue(func() string {
	var all strings.Builder
	all.WriteString(packageClause)
	for _, name := range templates.Order {
		data := must(templates.Files.ReadFile(name))
		// A checkout may have CRLF line ends, and the output must not depend on that.
		text := strings.ReplaceAll(string(data), "\r\n", "\n")
		file := must(parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly))
		// Only the package clause and the imports were parsed, so End is where they end.
		all.WriteString(text[file.End()-file.FileStart:])
	}
	return all.String()
})

func must[T any](value T, err error) T {
	if err != nil {
		panic("poolgen: fault in the templates: " + err.Error())
	}
	return value
}
