package templates

import "github.com/poolgen/poolgen/spec"

// Options is what decides the engine of one pool. Each of its methods is an option, and is
// declared in the file that the option belongs to. Those here are the only ones that the core knows.
type Options struct {
	Spec  *spec.Pool
	Funcs Funcs
}

// Funcs is what the signatures of the functions that a spec names have shown.
type Funcs struct {
	Receiver      bool // one is a method of a value that the constructor takes
	HandlerPassed bool // the constructor takes the handler
	TaskContext   bool // the handler, or a hook around it, takes a ctx
	HandlerFails  bool // it returns an error
	StartFails    bool
	KeyCompares   bool // the priority is ordered by its method Compare
	LargeTask     bool // Go cannot have a channel of the task
}

// opt is the variant that runs, when this package is tested as it stands.
var opt Options

// Result holds if tasks have one.
func (o Options) Result() bool { return o.Spec.Result.IsSet() }

// Stream holds if tasks have a result, and can come through a channel.
func (o Options) Stream() bool { return o.Result() && !o.Funcs.LargeTask }

// Context holds if a task needs a ctx.
func (o Options) Context() bool { return o.Funcs.TaskContext }

// Receiver holds if the constructor takes one.
func (o Options) Receiver() bool { return o.Funcs.Receiver }
