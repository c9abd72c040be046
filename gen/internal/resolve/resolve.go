package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/spec"
)

// Specs resolves files, with one package load for each module among them, and one
// more for each other target that their `build` keys call for.
// tags is a value for the go command's -tags flag. The packages keep the order
// of files, and leave out the specs whose folder could not be loaded.
func Specs(files []*spec.File, tags string) ([]*Package, spec.Diagnostics) {
	var diags spec.Diagnostics
	folders := readFolders(files, &diags)
	overlay := make(overlay)
	for _, f := range folders {
		overlay.addStubs(f)
	}

	outcomes := make(map[*spec.File]*outcome)
	for _, m := range groupByModule(folders, tags, &diags) {
		if err := overlay.addFrom(m.env.Overlay); err != nil {
			diags.Errorf(startOf(m.folders[0].specs[0]), "cannot read the -overlay of GOFLAGS: %v", err)
			continue
		}
		m.placeRuntimes(overlay, &diags)
		maps.Copy(outcomes, m.resolve(overlay))
	}

	var pkgs []*Package
	for _, file := range files {
		o := outcomes[file]
		if o == nil {
			continue
		}
		// The specs of a folder or module that did not load share one error.
		isReported := func(d spec.Diagnostic) bool { return slices.Contains(diags, d) }
		diags = append(diags, slices.DeleteFunc(o.diags, isReported)...)
		if o.pkg != nil {
			pkgs = append(pkgs, o.pkg)
		}
	}
	return pkgs, diags
}

// startOf returns the position for an error that concerns no key in particular.
func startOf(file *spec.File) spec.Pos {
	return spec.Pos{File: file.Path, Line: 1, Col: 1}
}

// oneLine fits a message of the go command into a diagnostic.
func oneLine(message string) string {
	return strings.Join(strings.Fields(message), " ")
}
