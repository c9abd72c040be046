package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// NotFlow holds if the pool keeps its blocked submitters itself.
func (o Options) NotFlow() bool { return !o.Flow() }

var _ = plug(Options.NotFlow, &seam.BlockedSubmitters, func(p *XPool) poolimpl.BlockedSubmitters { return &p.blocked })
