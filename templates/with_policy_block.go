//poolgen:if Block

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// Block holds under policy: block.
func (o Options) Block() bool { return o.Spec.Policy == spec.Block }

//poolgen:doc XPool.Execute
// If the pool is full, Execute waits for room or the end of ctx.

var _ = plug(Options.Block, &seam.Policy, func() poolimpl.Policy { return poolimpl.Block })
