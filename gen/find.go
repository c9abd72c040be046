package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

var specNames = []string{"poolgen.yaml", "poolgen.yml"}

// findSpecs expands paths into spec files, each of them once.
func findSpecs(paths []string) ([]string, error) {
	var specs []string
	var errs []error
	seen := make(map[string]bool)
	for _, path := range paths {
		found, err := specsAt(path)
		errs = append(errs, err)
		for _, file := range found {
			abs, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if !seen[abs] {
				seen[abs] = true
				specs = append(specs, file)
			}
		}
	}
	return specs, errors.Join(errs...)
}

func specsAt(path string) ([]string, error) {
	root, recursive := filepath.Clean(path), filepath.Base(path) == "..."
	if recursive {
		root = filepath.Dir(root)
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !recursive {
		// The name goes into a line comment, the header of the output.
		if strings.ContainsFunc(info.Name(), func(r rune) bool { return !unicode.IsGraphic(r) }) {
			return nil, fmt.Errorf("%q: a spec's file name must be printable", path)
		}
		return []string{root}, nil
	}

	var specs []string
	root += string(filepath.Separator) // so that a link to a folder is followed
	err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != root && (!recursive || isSkipped(entry.Name())):
			return filepath.SkipDir
		case !entry.IsDir() && slices.Contains(specNames, entry.Name()):
			specs = append(specs, file)
		}
		return nil
	})
	if err == nil && len(specs) == 0 {
		err = fmt.Errorf("no poolgen.yaml or poolgen.yml in %s", path)
	}
	return specs, err
}

// isSkipped reports whether the go command leaves a folder out of "./...".
func isSkipped(name string) bool {
	return name == "vendor" || name == "testdata" || name[0] == '.' || name[0] == '_'
}
