package runtime_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const runtimePath = "github.com/poolgen/poolgen/runtime/"

// allowed reports whether the runtime may import path. As for the go command, a
// path is standard if its first element has no dot.
func allowed(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	standard := !strings.Contains(first, ".") && path != "C"
	return standard || strings.HasPrefix(path, runtimePath)
}

// Whatever the runtime imports is linked into every user's program, and what its
// tests import enters their go.sum. The files are parsed rather than listed by the
// go command, so that no build constraint hides one.
func TestImportsOnlyTheStandardLibrary(t *testing.T) {
	var folders []string
	err := filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != ".go" {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folders = append(folders, filepath.Dir(name))
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err != nil || !allowed(path) {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"pools", "poolimpl"} {
		if !slices.Contains(folders, folder) {
			t.Errorf("checked no file in %s", folder)
		}
	}
}

func TestAllowedImports(t *testing.T) {
	for path, want := range map[string]bool{
		"sync":                                true,
		"log/slog":                            true,
		runtimePath + "pools":                 true,
		"C":                                   false,
		"golang.org/x/sync/errgroup":          false,
		"github.com/poolgen/poolgen/spec":     false,
		"github.com/poolgen/poolgen/runtimes": false,
	} {
		if got := allowed(path); got != want {
			t.Errorf("allowed(%q) = %t, want %t", path, got, want)
		}
	}
}
