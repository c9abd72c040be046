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
	"unicode/utf8"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/internal/gomod"
)

var specNames = []string{"poolgen.yaml", "poolgen.yml"}

var errNoSpec = errors.New("no poolgen.yaml or poolgen.yml")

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

// specsAt returns the specs that one path names: a file, a folder, or a tree such as "./...".
func specsAt(path string) ([]string, error) {
	root := filepath.Clean(path)
	if isTree(path) {
		root = filepath.Dir(path)
	}
	info, err := os.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a command, spec or folder; see poolgen help", path)
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !isTree(path) {
		// The name goes into a line comment, the header of the output.
		if !isPrintable(info.Name()) {
			return nil, fmt.Errorf("%q: a spec's file name must be printable", path)
		}
		return []string{root}, nil
	}

	var specs []string
	err = walkFolders(root, func(dir string) error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() && slices.Contains(specNames, entry.Name()) {
				specs = append(specs, filepath.Join(dir, entry.Name()))
			}
		}
		if err == nil && !isTree(path) {
			return filepath.SkipAll
		}
		return err
	})
	if err == nil && len(specs) == 0 {
		err = fmt.Errorf("%w in %s", errNoSpec, path)
	}
	return specs, err
}

func isPrintable(name string) bool {
	isHidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	return utf8.ValidString(name) && !strings.ContainsFunc(name, isHidden)
}

// isTree reports whether path ends in "...", and so stands for a folder and all below it.
func isTree(path string) bool { return filepath.Base(path) == "..." }

// walkFolders visits root and the folders below it that "./..." takes in.
func walkFolders(root string, visit func(dir string) error) error {
	var ignores gomod.Ignores
	top := realPath(root)
	// An ignore directive of go.mod does not apply to a folder that the user has named.
	rootIsIgnored := ignores.Covers(top)
	isIgnored := func(path string) bool {
		within, _ := filepath.Rel(root, path) // the walk began at root
		return !rootIsIgnored && ignores.Covers(filepath.Join(top, within))
	}
	root += string(filepath.Separator) // so that a link to a folder is followed
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case path != root && (resolve.IsSkipped(entry.Name()) || isIgnored(path)):
			return filepath.SkipDir
		default:
			return visit(path)
		}
	})
}
