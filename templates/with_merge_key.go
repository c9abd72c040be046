//poolgen:if MergeKey

package templates

import "github.com/poolgen/poolgen/runtime/poolimpl/flowpool"

// MergeKey holds if tasks merge by what coalesce.by gives or, in a pool without keys, by the task itself.
func (o Options) MergeKey() bool { return o.Spec.HasMergeKey() }

var _ = plug(Options.MergeKey, &seam.Init, func(p *XPool) { flowpool.MergeBy(&p.flow, p.mergeKeyOf) })
