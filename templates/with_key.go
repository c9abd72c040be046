//poolgen:if Key

package templates

import "github.com/poolgen/poolgen/spec"

// Key holds if an xPoolQueue goes by a key or a priority.
func (o Options) Key() bool {
	return o.NotFlow() && (o.Spec.Queue.Kind == spec.Keyed || o.Spec.Queue.Kind == spec.Priority)
}

var _ = plug(Options.Key, &seam.KeyOf, func(p *XPool, task xPoolTask) xPoolKey { return p.keyOf(task) })

var _ = plug(Options.Key, &seam.KeysOf, func(p *XPool, tasks []xPoolTask) []xPoolKey { return p.keysOf(tasks) })

var _ = plug(Options.Key, &seam.KeyAt, func(keys []xPoolKey, i int) xPoolKey { return keys[i] })

// keysOf evaluates the keys up front, since the user's code must not run under the lock.
func (p *XPool) keysOf(tasks []xPoolTask) []xPoolKey {
	keys := make([]xPoolKey, len(tasks))
	for i, task := range tasks {
		keys[i] = p.keyOf(task)
	}
	return keys
}
