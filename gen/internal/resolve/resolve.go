// Package resolve joins specs with the Go packages in their folders: it finds
// the types and functions that a spec names and checks that they fit.
//
// Such a package usually does not compile until its pools exist, and its old
// output may be in any state. So the go command is asked for metadata only,
// with the old output hidden and stubs in its place, and only the declarations
// that a spec depends on are type-checked. Errors elsewhere are left to the
// compiler.
package resolve

import (
	"strings"

	"github.com/poolgen/poolgen/spec"
)

// Specs resolves files, with one package load for each module among them.
// tags is a value for the go command's -tags flag. The packages keep the order
// of files, less the specs whose folder could not be loaded.
func Specs(files []*spec.File, tags string) ([]*Package, spec.Diagnostics) {
	var diags spec.Diagnostics
	folders := readFolders(files, &diags)
	overlay := make(overlay)
	for _, f := range folders {
		overlay.addStubs(f)
	}

	resolved := make(map[*spec.File]*Package)
	for _, m := range groupByModule(folders, tags, &diags) {
		m.placeRuntimes(overlay, &diags)
		if err := m.load(overlay); err != nil {
			diags.Errorf(startOf(m.folders[0].specs[0]), "cannot load the module: %s", oneLine(err.Error()))
			continue
		}
		// A package is type-checked once, so every spec must say what it needs
		// of it before the first is resolved.
		prog := newProgram(overlay)
		var scopes []*scope
		for _, f := range m.folders {
			meta, err := m.packageIn(f)
			if err != nil {
				diags.Errorf(startOf(f.specs[0]), "cannot load the package: %s", oneLine(err.Error()))
				continue
			}
			for _, file := range f.specs {
				scopes = append(scopes, newScope(file, f, m, prog, prog.unit(meta), &diags))
			}
		}
		for _, s := range scopes {
			resolved[s.file] = s.resolve()
		}
	}

	var pkgs []*Package
	for _, file := range files {
		if pkg := resolved[file]; pkg != nil {
			pkgs = append(pkgs, pkg)
		}
	}
	return pkgs, diags
}

// startOf is where an error goes that concerns no key in particular.
func startOf(file *spec.File) spec.Pos {
	return spec.Pos{File: file.Path, Line: 1, Col: 1}
}

// oneLine fits a message of the go command into a diagnostic.
func oneLine(message string) string {
	return strings.Join(strings.Fields(message), " ")
}
