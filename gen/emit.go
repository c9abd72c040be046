package gen

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/poolgen/poolgen/gen/internal/emit"
	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// emitted is the outcome for one pool.
type emitted struct {
	pool   *spec.Pool
	source []byte
	diags  spec.Diagnostics
}

// emitPools returns the source of every pool by its Key, which includes its file and so is unique.
func emitPools(pkgs []*resolve.Package) (map[spec.Text][]byte, spec.Diagnostics) {
	var outcomes []*emitted
	var emitting errgroup.Group
	emitting.SetLimit(runtime.GOMAXPROCS(0))
	for _, pkg := range pkgs {
		for _, pool := range pkg.Pools {
			outcome := &emitted{pool: pool.Spec}
			outcomes = append(outcomes, outcome)
			emitting.Go(func() error {
				outcome.source, outcome.diags = emit.Pool(pkg, pool)
				return nil
			})
		}
	}
	_ = emitting.Wait() // errors are diagnostics

	sources := make(map[spec.Text][]byte)
	var diags spec.Diagnostics
	for _, outcome := range outcomes {
		sources[outcome.pool.Key] = outcome.source
		diags = append(diags, outcome.diags...)
	}
	return sources, diags
}
