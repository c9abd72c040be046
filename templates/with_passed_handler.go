//poolgen:if Passed

package templates

// Passed holds if the constructor takes the handler.
func (o Options) Passed() bool { return o.Funcs.HandlerPassed }

//poolgen:doc NewXPool
// The pool calls handler for each task.

var _ = plug(Options.Passed, &seam.LacksHandler, func(p *XPool) bool { return p.handler == nil })
