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
func compare(pkgs []*resolve.Package, sources map[spec.Text][]byte) ([]Change, spec.Diagnostics, error) {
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

// compareFolder returns how one folder differs from sources. It takes the folder's specs
// together, since a pool may have moved from one to another.
func compareFolder(specs []*spec.File, sources map[spec.Text][]byte, diags *spec.Diagnostics) ([]Change, error) {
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

			change := Change{Path: filepath.Join(dir, name), New: sources[pool.Key]}
			old, replaceable := currentContent(dir, name, outputs)
			if !replaceable {
				diags.Errorf(pool.Key.Pos, "%s was not written by poolgen and will not be overwritten: move it, or rename the pool", name)
			}
			change.Old = old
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

// currentContent returns what a pool's file holds now, which is nil if it is missing, and whether
// poolgen may replace that. outputs are those that dir had when it was read.
func currentContent(dir, name string, outputs []resolve.Output) (content []byte, replaceable bool) {
	for _, output := range outputs {
		if output.Name == name {
			return output.Content, true
		}
	}
	path := filepath.Join(dir, name)
	if _, err := os.Lstat(path); err != nil {
		return nil, true
	}
	// Another generator may have written the file since the folder was read.
	content, err := os.ReadFile(path)
	_, isOutput := resolve.AsOutput(name, content)
	return content, err == nil && isOutput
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
		if output.Spec != filepath.Base(output.Spec) {
			continue // poolgen writes only base names into headers
		}
		if read[output.Spec] || wrote(specs, output) {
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
