package resolve

import (
	"go/token"
	"slices"

	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
	"github.com/poolgen/poolgen/spec"
)

// Package is a spec, joined with the Go package in its folder.
type Package struct {
	Spec *spec.File
	Name string // the package clause of the output

	// Declared holds the package-level names of the folder's hand-written
	// files, whatever their build constraints and in-package tests included.
	Declared map[string]token.Position

	// Methods holds the places where those files declare each method.
	Methods map[Method][]token.Position

	Runtime *Runtime // nil if the pools import poolgen's own

	Pools []*Pool // those without errors
}

// Method names a method of a package-level type.
type Method struct{ Type, Name string }

// Runtime is the place of a copy of the runtime.
type Runtime struct {
	Module     string // the absolute path of the folder with go.mod
	Dir        string // within Module, with slashes
	ImportPath string // of Dir
	Files      []runtimecopy.File
}

// Pool is a pool whose types exist and whose functions fit. What the pool does
// not have is nil.
type Pool struct {
	Spec *spec.Pool // a copy, in which a by such as Host has become Job.Host

	// Build is the output's //go:build expression, if it needs one: the spec's, narrowed to
	// the builds that declare all that the pool names.
	Build string

	Task, Result, State Expr
	Key                 Expr // what queue.by returns; Task in a keyed or priority queue without it
	MergeKey            Expr // what coalesce.by returns; Task in a pool that coalesces without it and without keys
	Receiver            Expr // the type that the constructor takes for methods

	// ConvertKey is set if the package cannot name the type that queue.by
	// returns. Key is then its underlying basic type, and needs a conversion.
	ConvertKey bool

	// ConvertMergeKey is the same for coalesce.by and MergeKey.
	ConvertMergeKey bool

	// LargeTask is set if Go cannot have a channel of the task.
	LargeTask bool

	// KeyCompares is set for a priority that has no order but that of its method Compare.
	KeyCompares bool

	Handler     *Func // never nil; with batch, it takes []Task and returns []Result
	Start, Stop *Func
	By          *Func // queue.by; also nil if the task is its own key, whose type is then Key
	MergeBy     *Func // coalesce.by
	Weigh       *Func // weight.by, which gives any integer type

	Before, After, Error, Drop, Reject, Retry, Terminated *Func
}

// Funcs returns the functions that the pool has.
func (p *Pool) Funcs() []*Func {
	return slices.DeleteFunc([]*Func{
		p.Handler, p.Start, p.Stop, p.By, p.MergeBy, p.Weigh, p.Before, p.After, p.Error, p.Drop, p.Reject, p.Retry, p.Terminated,
	}, func(f *Func) bool { return f == nil })
}

// Expr is Go source on one line and without comments, split at its package
// qualifiers so that the output can name its imports as it likes.
type Expr []Fragment

// Fragment is source text or, if Import is set, an imported package's name.
// map[string]job.Item is "map[string]", the import, ".Item".
type Fragment struct {
	Text   string
	Import *Import
}

// Import is a package that an expression refers to.
type Import struct {
	Path      string
	Name      string // in its package clause
	Qualifier string // as the spec spells it, or else Name
}

// Func says how to call a function that the spec names. Its parameters are
// those that the spec's key prescribes, less the value that it is a method of.
type Func struct {
	Form Form
	Name Expr // of the function, method or field; nil for TaskItself and Passed

	TakesContext bool
	ReturnsError bool
	// ReturnsContext is set for a hooks.before whose result the handler gets.
	ReturnsContext bool

	Type *FuncType // nil where a call notices every change that matters
}

// FuncType is the type that a function had when it was resolved. A nil among its parts is
// a type that is not the pool's own, such as an interface that the task implements.
type FuncType struct {
	Owner           Expr // the type whose method it is, if any
	Params, Results []Expr
}

// Form is the way to reach a function.
type Form int

const (
	// Plain is a package-level function, or a variable that holds one.
	Plain Form = iota
	// TaskMethod is a method of the task.
	TaskMethod
	// StateMethod is a method of the worker's state.
	StateMethod
	// ReceiverMethod is a method of the value given to the constructor.
	ReceiverMethod
	// TaskField is a field of the task. Only queue.by, coalesce.by and weight.by have this form.
	TaskField
	// TaskItself is a task of function type, which is its own handler.
	TaskItself
	// Passed is a handler given to the constructor. It takes a ctx and
	// returns an error.
	Passed
)
