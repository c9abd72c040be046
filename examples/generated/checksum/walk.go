package main

import (
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
)

// file is the pool's task. A failure of the walk travels as one too, and so is reported in order.
type file struct {
	path string
	err  error
}

// walk yields the regular files at or below each root, in the byte order of their paths. It follows
// a root that is a symbolic link, and no other. filepath.WalkDir would do neither, and would respell the roots.
func walk(roots []string) iter.Seq[file] {
	return func(yield func(file) bool) {
		for _, root := range roots {
			if !walkRoot(root, yield) {
				return
			}
		}
	}
}

func walkRoot(root string, yield func(file) bool) bool {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return yield(file{err: err})
	case info.IsDir():
		return walkDir(root, yield)
	case info.Mode().IsRegular():
		return yield(file{path: root})
	default:
		return yield(file{err: fmt.Errorf("%s: not a regular file", root)})
	}
}

func walkDir(dir string, yield func(file) bool) bool {
	// On failure ReadDir still returns the entries that it could read.
	entries, err := os.ReadDir(dir)
	if err != nil && !yield(file{err: err}) {
		return false
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(sortKey(a), sortKey(b)) })

	for _, entry := range entries {
		path := strings.TrimSuffix(dir, "/") + "/" + entry.Name()
		if entry.IsDir() && !walkDir(path, yield) {
			return false
		}
		if entry.Type().IsRegular() && !yield(file{path: path}) {
			return false
		}
	}
	return true
}

// sortKey puts a folder where the paths inside it belong: "a.go" comes before "a/b".
func sortKey(entry fs.DirEntry) string {
	if entry.IsDir() {
		return entry.Name() + "/"
	}
	return entry.Name()
}
