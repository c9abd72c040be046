// Package specialise turns the templates into the engine of one pool, by the rules
// in package templates.
//
// Every step cuts or replaces byte ranges that the parser has found. Rewriting the
// syntax tree instead would lose comments or leave them behind.
package specialise

import (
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
type Engine struct{ pieces []*piece }

// New specialises the templates. They are part of the program, so a fault in them
// is a panic.
func New(v Variant) Engine { return v.apply(allTemplates()) }

func (v Variant) apply(texts []string) Engine {
	replacer := strings.NewReplacer(v.Replace...)
	pieces := make([]*piece, len(texts))
	for i, text := range texts {
		pieces[i] = parse(v.foldComments(replacer.Replace(text))).rewrite(v.fold).rewrite(v.cutParameters)
	}
	for v.prune(pieces) {
	}
	return Engine{pieces}
}

// allTemplates has the declarations of all the templates, as the texts of pieces.
var allTemplates = sync.OnceValue(func() []string {
	var texts []string
	for _, name := range templates.Order {
		data := must(templates.Files.ReadFile(name))
		// A checkout may have CRLF line ends, and the output must not depend on that.
		texts = append(texts, split(strings.ReplaceAll(string(data), "\r\n", "\n"))...)
	}
	return texts
})

func must[T any](value T, err error) T {
	if err != nil {
		panic("poolgen: fault in the templates: " + err.Error())
	}
	return value
}
