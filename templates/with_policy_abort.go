//poolgen:if Abort

package templates

import (
	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/spec"
)

// Abort holds under policy: abort.
func (o Options) Abort() bool { return o.Spec.Policy == spec.Abort }

//poolgen:doc XPool.Execute
// If the pool is full, Execute returns pools.ErrRejected.

var _ = plug(Options.Abort, &seam.Policy, func() poolimpl.Policy { return poolimpl.Abort })
