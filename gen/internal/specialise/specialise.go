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
	Options map[string]bool // the value of each option, as OptionsOf returns them
	Absent  []string        // the stand-in types that the pool lacks, such as its result
	Keep    []Field         // the members that must stay because code outside the engine uses them
}

// Field names a field or method of one of the templates' types.
type Field struct{ Type, Name string }

// OptionsOf evaluates every option, and returns the values by name.
func OptionsOf(options templates.Options) map[string]bool {
	values := map[string]bool{}
	for method, option := range reflect.ValueOf(options).Methods() {
		values[method.Name] = option.Call(nil)[0].Bool()
	}
	return values
}

// Use is a mention of a name that the caller may want to spell differently: a package-level
// name or stand-in, an import, a predeclared name, or an unexported field or method.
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

	// live holds every declaration, field and variable that the variant reads. It only grows.
	live map[types.Object]bool
	// omittedBy lists the declarations that left out a field or variable because nothing had
	// read it yet. They must be written again if it becomes live.
	omittedBy map[types.Object][]*declaration
	// worklist holds the live declarations that have yet to be written, each at most once.
	worklist []*declaration
	// locals holds the local names of each live declaration, with those of pasted bodies.
	locals map[*declaration]map[string]bool
	// droppedEffect holds an expression with effects that the latest writing of a declaration
	// left out. One that is still here when the worklist is empty is an error.
	droppedEffect map[*declaration]ast.Expr
}

var loadTemplates = sync.OnceValues(func() (*program, error) {
	return load(templates.Files, templates.Order)
})

// Prepare loads the templates ahead of the first call of [New], which reports any error.
func Prepare() { _, _ = loadTemplates() }

// New specialises the templates. An error means that a template breaks a rule, and has its position.
func New(v Variant) (*Engine, error) {
	p, err := loadTemplates()
	if err != nil {
		return nil, err
	}
	return p.specialise(v)
}

func (p *program) specialise(v Variant) (e *Engine, err error) {
	defer recoverTemplateError(&err)
	e = &Engine{
		program:       p,
		Variant:       v,
		live:          map[types.Object]bool{},
		omittedBy:     map[types.Object][]*declaration{},
		locals:        map[*declaration]map[string]bool{},
		droppedEffect: map[*declaration]ast.Expr{},
	}
	e.markRoots()
	e.markReachable()
	e.checkNoEffectIsDropped()
	return e, nil
}

// markRoots marks what is live from the start: the exported API, and what the caller wants kept.
func (e *Engine) markRoots() {
	for _, field := range e.Keep {
		e.markLive(e.member(e.lookUp(field.Type), field.Name))
	}
	for _, d := range e.declarations {
		if d.receiver == nil && d.object.Exported() && e.includes(d) {
			e.markLive(d.object)
		}
	}
}

// markReachable writes declarations, only to learn what they read, until nothing more becomes live.
func (e *Engine) markReachable() {
	for len(e.worklist) > 0 {
		d := e.worklist[0]
		e.worklist = e.worklist[1:]
		delete(e.droppedEffect, d)
		w := &writer{Engine: e, decl: d}
		w.declaration()
	}
}

func (e *Engine) checkNoEffectIsDropped() {
	for _, d := range e.declarations {
		if effect := e.droppedEffect[d]; effect != nil {
			e.failf(effect.Pos(), "%s may have effects, and this variant would drop it: put an option before it", e.textOf(effect))
		}
	}
}

// includes reports whether the //poolgen:if conditions of a declaration and of its file hold.
func (e *Engine) includes(d *declaration) bool {
	return e.holds(d.file.condition) && e.holds(d.condition)
}

// markLive records that something reads obj, and queues the declarations whose text that changes.
func (e *Engine) markLive(obj types.Object) {
	if e.live[obj] {
		return
	}
	e.live[obj] = true
	for _, d := range e.omittedBy[obj] {
		e.enqueue(d)
	}
	d := e.declarationOf[obj]
	if d == nil {
		return // obj is a field, a local variable, or not emitted
	}
	e.locals[d] = map[string]bool{}
	e.enqueue(d)
	// A type's exported methods may be called from outside the engine.
	for _, method := range e.methodsOf[obj] {
		if method.object.Exported() && e.includes(method) {
			e.markLive(method.object)
		}
	}
}

func (e *Engine) enqueue(d *declaration) {
	if !slices.Contains(e.worklist, d) {
		e.worklist = append(e.worklist, d)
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

// ExportedMethods returns the exported methods of all the engine's types.
func (e *Engine) ExportedMethods() []Field {
	var methods []Field
	for _, d := range e.declarations {
		if d.receiver != nil && d.object.Exported() && e.live[d.object] {
			methods = append(methods, Field{Type: d.receiver.Name(), Name: d.object.Name()})
		}
	}
	return methods
}

// Source returns the declarations, with each use of a name replaced by what spell
// returns for it. They have yet to be formatted.
func (e *Engine) Source(spell func(Use) string) string {
	var source strings.Builder
	var previous *declaration
	for _, d := range e.declarations {
		if !e.live[d.object] {
			continue
		}
		if previous != nil && !areAdjacent(previous, d) {
			source.WriteString("\n")
		}
		w := &writer{Engine: e, decl: d, spell: spell}
		source.WriteString(w.declaration())
		source.WriteString("\n")
		previous = d
	}
	return trimBlockEdges(source.String())
}

// areAdjacent reports whether second begins on the line after first, as in a run of one-line functions.
func areAdjacent(first, second *declaration) bool {
	return first.syntax.End()+1 == second.syntax.Pos()
}

// trimBlockEdges drops the empty lines that cuts have left after a { or before a }.
func trimBlockEdges(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line == "\n" && strings.HasSuffix(lines[len(lines)-1], "{\n") {
			continue
		}
		closesBlock := strings.HasPrefix(strings.TrimLeft(line, "\t"), "}")
		for closesBlock && lines[len(lines)-1] == "\n" {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "")
}
