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
// be generated again. rest is paths without the trees that hold strays and no spec.
func Strays(paths []string) (strays []Change, rest []string, err error) {
	// The pools come first, since a stray one is no reason to keep a copy of the runtime.
	pools := make([][]Change, len(paths))
	for i, path := range paths {
		if isTree(path) {
			pools[i], err = straysBelow(filepath.Dir(path))
			if err != nil {
				return nil, nil, err
			}
		}
	}
	named, _ := findSpecs(paths) // Plan reports the error
	users := newCopyUsers(named, slices.Concat(pools...))
	for i, path := range paths {
		found := pools[i]
		if isTree(path) {
			copies, err := unusedCopiesBelow(filepath.Dir(path), users)
			if err != nil {
				return nil, nil, err
			}
			found = append(found, copies...)
		}
		_, err := specsAt(path)
		onlyStrays := len(found) > 0 && errors.Is(err, errNoSpec)
		if !onlyStrays {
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
			// A blank file names no spec. The path is then its folder, so it is never a stray.
			if _, err := os.Stat(filepath.Join(dir, output.Spec)); errors.Is(err, fs.ErrNotExist) {
				strays = append(strays, Change{Path: filepath.Join(dir, output.Name), Old: output.Content})
			}
		}
		return err
	})
	return strays, err
}
