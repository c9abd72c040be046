//poolgen:if Passed

package templates

// Passed holds if the constructor takes the handler.
func (o Options) Passed() bool { return o.Funcs.HandlerPassed }

//poolgen:doc NewXPool
// [!Batch] The pool calls handler for each task.
// [Batch] The pool calls handler for each batch of tasks.

var _ = plug(Options.Passed, &seam.LacksHandler, func(p *XPool) bool { return p.handler == nil })
