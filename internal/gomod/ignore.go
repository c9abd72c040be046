package gomod

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Ignores applies the ignore lines of go.mod files, each of which it reads once.
type Ignores struct {
	byRoot map[string][]*modfile.Ignore
}

// Covers reports whether the module around dir, an absolute path, leaves it out of "./...".
func (ig *Ignores) Covers(dir string) bool {
	root, ok := Root(filepath.Dir(dir))
	if !ok {
		return false
	}
	within, _ := filepath.Rel(root, dir) // both are absolute
	return slices.ContainsFunc(ig.linesOf(root), func(line *modfile.Ignore) bool {
		if pattern, anchored := strings.CutPrefix(line.Path, "./"); anchored {
			return strings.HasPrefix(betweenSlashes(within), betweenSlashes(pattern))
		}
		return strings.Contains(betweenSlashes(within), betweenSlashes(line.Path))
	})
}

// linesOf leaves a go.mod that it cannot read for the go command to report.
func (ig *Ignores) linesOf(root string) []*modfile.Ignore {
	lines, known := ig.byRoot[root]
	if !known {
		content, _ := os.ReadFile(filepath.Join(root, "go.mod"))
		if file, err := modfile.ParseLax("go.mod", content, nil); err == nil {
			lines = file.Ignore
		}
		if ig.byRoot == nil {
			ig.byRoot = make(map[string][]*modfile.Ignore)
		}
		ig.byRoot[root] = lines
	}
	return lines
}

func betweenSlashes(path string) string { return "/" + strings.Trim(filepath.ToSlash(path), "/") + "/" }
