// Package specialise turns the templates into the engine of one pool, by the rules
// in package templates.
//
// The templates are type-checked once, so every name is known by what it denotes. A variant is
// then written out by copying byte ranges, since rewriting the syntax tree would lose comments
// or leave them behind. Nothing is live at first: writing a declaration shows what it reads,
// and whatever left something out for being dead is written again if that comes alive.
package specialise

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/poolgen/poolgen/templates"
)

// Variant is what a spec decides about the engine.
type Variant struct {
	Options map[string]bool // see OptionsOf
	Absent  []string        // stand-in types that the pool lacks
	Keep    []Field         // those that the code around the engine uses
}

// Field names a field or method of one of the templates' types.
type Field struct{ Type, Name string }

// OptionsOf evaluates every option.
func OptionsOf(options templates.Options) map[string]bool {
	values := map[string]bool{}
	for method, option := range reflect.ValueOf(options).Methods() {
		values[method.Name] = option.Call(nil)[0].Bool()
	}
	return values
}

// Use is a mention of a name from outside the function or type that it is in: a
// package-level name or stand-in, an import, a predeclared name, or an unexported field or method.
type Use struct {
	Name     string
	IsImport bool
	IsMember bool
	// Locals are the names that could shadow whatever replaces Name. They are those of
	// the whole function, whatever their scopes.
	Locals map[string]bool
}

// Engine is the declarations of a variant, still under the templates' names.
// The first is the pool's type, which has no comment.
type Engine struct {
	*program
	Variant
	live    map[types.Object]bool
	waiting map[types.Object][]*declaration // those that have left it out
	stale   []*declaration
	locals  map[*declaration]map[string]bool // by live declaration
	dropped map[*declaration]ast.Expr        // an effect that the latest writing left out
}

var theTemplates = sync.OnceValues(func() (*program, error) { return load(templates.Files, templates.Order) })

// Prepare does the work that all variants share, for a caller that has time to spare.
func Prepare() { _, _ = theTemplates() }

// New specialises the templates. An error is a fault in them, and has its position.
func New(v Variant) (*Engine, error) {
	p, err := theTemplates()
	if err != nil {
		return nil, err
	}
	return p.specialise(v)
}

func (p *program) specialise(v Variant) (e *Engine, err error) {
	defer catch(&err)
	e = &Engine{
		program: p, Variant: v,
		live: map[types.Object]bool{}, waiting: map[types.Object][]*declaration{}, locals: map[*declaration]map[string]bool{},
		dropped: map[*declaration]ast.Expr{},
	}
	for _, field := range v.Keep {
		e.markLive(p.member(p.pkg.Scope().Lookup(field.Type), field.Name))
	}
	for _, d := range p.declarations {
		if d.receiver == nil && d.object.Exported() && e.includes(d) {
			e.markLive(d.object)
		}
	}
	for len(e.stale) > 0 {
		d := e.stale[0]
		e.stale = e.stale[1:]
		delete(e.dropped, d)
		(&writer{Engine: e, decl: d}).declaration()
	}
	for _, d := range p.declarations {
		if effect := e.dropped[d]; effect != nil {
			p.failf(effect.Pos(), "%s may have effects, and this variant would drop it: put an option before it", p.textOf(effect))
		}
	}
	return e, nil
}

// includes reports whether the conditions on a declaration and on its file hold.
func (e *Engine) includes(d *declaration) bool {
	return e.holds(d.file.condition) && e.holds(d.condition)
}

// markLive notes that something reads obj.
func (e *Engine) markLive(obj types.Object) {
	if e.live[obj] {
		return
	}
	e.live[obj] = true
	for _, d := range e.waiting[obj] {
		e.enqueue(d)
	}
	d := e.declarationOf[obj]
	if d == nil {
		return
	}
	e.locals[d] = map[string]bool{}
	e.enqueue(d)
	for _, method := range e.methodsOf[obj] {
		if method.object.Exported() && e.includes(method) {
			e.markLive(method.object)
		}
	}
}

func (e *Engine) enqueue(d *declaration) {
	if !slices.Contains(e.stale, d) {
		e.stale = append(e.stale, d)
	}
}

// Declared returns the engine's package-level names.
func (e *Engine) Declared() []string {
	var names []string
	for _, d := range e.declarations {
		if d.receiver == nil && e.live[d.object] {
			names = append(names, d.object.Name())
		}
	}
	return names
}

// ExportedMethods returns the engine's API, less its constructor.
func (e *Engine) ExportedMethods() []Field {
	var methods []Field
	for _, d := range e.declarations {
		if d.receiver != nil && d.object.Exported() && e.live[d.object] {
			methods = append(methods, Field{d.receiver.Name(), d.object.Name()})
		}
	}
	return methods
}

// Source returns the declarations, with each use of a name replaced by what spell
// returns for it. They have yet to be formatted.
func (e *Engine) Source(spell func(Use) string) string {
	var all strings.Builder
	var previous *declaration
	for _, d := range e.declarations {
		if !e.live[d.object] {
			continue
		}
		if previous != nil && previous.syntax.End()+1 != d.syntax.Pos() { // one-liners stay together
			all.WriteString("\n")
		}
		all.WriteString((&writer{Engine: e, decl: d, spell: spell}).declaration() + "\n")
		previous = d
	}
	return trimBlockEdges(all.String())
}

// trimBlockEdges drops the empty lines that cuts have left at the edges of blocks.
func trimBlockEdges(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line == "\n" && strings.HasSuffix(lines[len(lines)-1], "{\n") {
			continue
		}
		for strings.HasPrefix(strings.TrimLeft(line, "\t"), "}") && lines[len(lines)-1] == "\n" {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}
