//poolgen:if Weight

package templates

// Weight holds if the spec has that key.
func (o Options) Weight() bool { return o.Spec.Flow.Weight.By.IsSet() }

//poolgen:doc XPool.Execute
// A task that could never fit gets an error that wraps pools.ErrTooHeavy.
