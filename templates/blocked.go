package templates

import "github.com/poolgen/poolgen/runtime/poolimpl"

// OwnLine holds if the pool keeps its blocked submitters itself.
func (o Options) OwnLine() bool { return !o.Flow() }

var _ = plug(Options.OwnLine, &seam.Line, func(p *XPool) poolimpl.BlockedSubmitters { return &p.blocked })
