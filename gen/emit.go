package gen

import (
	"github.com/poolgen/poolgen/gen/internal/emit"
	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// emitPools returns the source of every pool.
func emitPools(pkgs []*resolve.Package) (map[*spec.Pool][]byte, spec.Diagnostics) {
	sources := make(map[*spec.Pool][]byte)
	var diags spec.Diagnostics
	for _, pkg := range pkgs {
		for _, pool := range pkg.Pools {
			source, poolDiags := emit.Pool(pkg, pool)
			sources[pool.Spec] = source
			diags = append(diags, poolDiags...)
		}
	}
	return sources, diags
}
