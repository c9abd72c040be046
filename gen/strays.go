package gen

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/poolgen/poolgen/gen/internal/resolve"
)

// Strays searches those paths that end in "..." for output whose spec is gone, and
// returns it as removals. [Plan] leaves such a file alone: without its spec, it cannot
// be generated again. rest is paths, less the trees that hold strays and no spec.
func Strays(paths []string) (strays []Change, rest []string, err error) {
	for _, path := range paths {
		var found []Change
		if isTree(path) {
			if found, err = straysBelow(filepath.Dir(path)); err != nil {
				return nil, nil, err
			}
		}
		if _, err := specsAt(path); len(found) == 0 || !errors.Is(err, errNoSpec) {
			rest = append(rest, path)
		}
		for _, stray := range found {
			if !slices.ContainsFunc(strays, stray.SameFile) {
				strays = append(strays, stray)
			}
		}
	}
	return strays, rest, nil
}

func straysBelow(root string) ([]Change, error) {
	var strays []Change
	err := walkFolders(root, func(dir string) error {
		outputs, err := resolve.Outputs(dir)
		for _, output := range outputs {
			// A blank file has no spec to look for, and this finds its folder.
			if _, err := os.Stat(filepath.Join(dir, output.Spec)); errors.Is(err, fs.ErrNotExist) {
				strays = append(strays, Change{Path: filepath.Join(dir, output.Name), Old: output.Content})
			}
		}
		return err
	})
	return strays, err
}
