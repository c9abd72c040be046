package gen

import (
	"cmp"
	"slices"

	"github.com/poolgen/poolgen/gen/internal/emit"
	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// Plan returns the changes that bring the output of some specs up to date.
// Each path is a spec, a folder that holds poolgen.yaml or poolgen.yml, or a
// folder followed by "/..." for all such folders below it. tags is a value for
// the go command's -tags flag.
//
// The diagnostics are all that the specs give rise to, in order of position.
// The error is about paths and files that could not be found or read. After an
// error of either kind there are no changes.
func Plan(paths []string, tags string) ([]Change, spec.Diagnostics, error) {
	specPaths, err := findSpecs(paths)
	if err != nil {
		return nil, nil, err
	}
	specs, parseDiags, err := parseSpecs(specPaths)
	if err != nil {
		return nil, nil, err
	}
	go emit.Prepare() // while the go command lists the packages
	pkgs, resolveDiags := resolve.Specs(specs, tags)
	files, emitDiags := emitPools(pkgs)
	changes, compareDiags, err := compare(pkgs, files)
	if err == nil {
		var copies []Change
		copies, err = compareCopies(pkgs, files, changes, &compareDiags)
		changes = append(changes, copies...)
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })

	diags := slices.Concat(parseDiags, resolveDiags, emitDiags, compareDiags)
	slices.SortStableFunc(diags, byPosition)
	if err != nil || diags.HasErrors() {
		return nil, diags, err
	}
	return changes, diags, nil
}

func byPosition(a, b spec.Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.Pos.File, b.Pos.File),
		cmp.Compare(a.Pos.Line, b.Pos.Line),
		cmp.Compare(a.Pos.Col, b.Pos.Col),
	)
}
