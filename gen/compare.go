package gen

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/spec"
)

// compare returns how the folders of pkgs differ from sources.
func compare(pkgs []*resolve.Package, sources map[*spec.Pool][]byte) ([]Change, spec.Diagnostics, error) {
	var dirs []string
	specsIn := make(map[string][]*spec.File)
	for _, pkg := range pkgs {
		dir, err := filepath.Abs(filepath.Dir(pkg.Spec.Path))
		if err != nil {
			return nil, nil, err
		}
		if specsIn[dir] == nil {
			dirs = append(dirs, dir)
		}
		specsIn[dir] = append(specsIn[dir], pkg.Spec)
	}

	var changes []Change
	var diags spec.Diagnostics
	for _, dir := range dirs {
		folderChanges, err := compareFolder(specsIn[dir], sources, &diags)
		if err != nil {
			return nil, diags, err
		}
		changes = append(changes, folderChanges...)
	}
	return changes, diags, nil
}

// compareFolder takes the specs of one folder together, since a pool may have
// moved from one to another.
func compareFolder(specs []*spec.File, sources map[*spec.Pool][]byte, diags *spec.Diagnostics) ([]Change, error) {
	dir := filepath.Dir(specs[0].Path)
	outputs, err := resolve.Outputs(dir)
	if err != nil {
		return nil, err
	}
	owners, err := claimsOfOtherSpecs(dir, specs, outputs)
	if err != nil {
		return nil, err
	}

	var changes []Change
	for _, file := range specs {
		for _, pool := range file.Pools {
			name := pool.Names.File
			if other := owners[name]; other != nil {
				diags.Errorf(pool.Key.Pos, "pool %s would share the file %s with pool %s at %s: rename one", pool.Key.Value, name, other.Key.Value, other.Key.Pos)
				continue
			}
			owners[name] = pool

			change := Change{Path: filepath.Join(dir, name), New: sources[pool]}
			if i := slices.IndexFunc(outputs, func(o resolve.Output) bool { return o.Name == name }); i >= 0 {
				change.Old = outputs[i].Content
			} else if _, err := os.Lstat(change.Path); err == nil {
				// Another generator may have written it since the folder was read.
				change.Old, err = os.ReadFile(change.Path)
				if _, ours := resolve.AsOutput(name, change.Old); err != nil || !ours {
					diags.Errorf(pool.Key.Pos, "%s was not written by poolgen and will not be overwritten: move it, or rename the pool", name)
				}
			}
			if !bytes.Equal(withLF(change.Old), change.New) {
				changes = append(changes, change)
			}
		}
	}
	for _, output := range outputs {
		if owners[output.Name] == nil && wrote(specs, output) {
			changes = append(changes, Change{Path: filepath.Join(dir, output.Name), Old: output.Content})
		}
	}
	return changes, nil
}

// wrote reports whether output's header names one of specs.
func wrote(specs []*spec.File, output resolve.Output) bool {
	return slices.ContainsFunc(specs, func(file *spec.File) bool { return filepath.Base(file.Path) == output.Spec })
}

// claimsOfOtherSpecs returns, by file name, the pools of the specs that wrote
// some of outputs but are not part of this run.
func claimsOfOtherSpecs(dir string, specs []*spec.File, outputs []resolve.Output) (map[string]*spec.Pool, error) {
	claims := make(map[string]*spec.Pool)
	read := make(map[string]bool)
	for _, output := range outputs {
		// poolgen writes only base names into headers.
		if output.Spec != filepath.Base(output.Spec) || read[output.Spec] || wrote(specs, output) {
			continue
		}
		read[output.Spec] = true
		others, _, err := parseSpecs([]string{filepath.Join(dir, output.Spec)})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, other := range others {
			for _, pool := range other.Pools {
				claims[pool.Names.File] = pool
			}
		}
	}
	return claims, nil
}
