package runtime_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport has, for each package of the runtime, the others that it may import.
var mayImport = map[string][]string{
	"internal/adaptive":  nil,
	"internal/heapwalk":  nil,
	"internal/hidden":    nil,
	"internal/instant":   nil,
	"internal/list":      nil,
	"internal/flowqueue": {"internal/heapwalk", "internal/instant"},
	"internal/marks":     {"internal/hidden"},
	"pools":              {"internal/hidden"},

	"internal/examplepool": {"poolimpl", "poolimpl/bulkcall", "poolimpl/flowpool", "poolimpl/schedule", "pools"},

	"poolimpl/integration":   {"internal/hidden", "pools"},
	"poolimpl":               {"internal/hidden", "internal/list", "poolimpl/integration", "pools"},
	"poolimpl/bulkcall":      {"internal/hidden", "internal/marks", "poolimpl", "poolimpl/integration", "pools"},
	"poolimpl/forkjoin":      {"internal/list", "poolimpl", "pools"},
	"poolimpl/inspection":    {"internal/heapwalk", "internal/list", "poolimpl", "pools"},
	"poolimpl/keyedqueue":    {"internal/list", "poolimpl"},
	"poolimpl/priorityqueue": {"poolimpl"},
	"poolimpl/schedule":      {"internal/heapwalk", "internal/instant", "poolimpl", "pools"},
	"poolimpl/stopwatch":     {"pools"},
	"poolimpl/workerstate":   {"poolimpl"},
	"poolimpl/flowpool": {
		"internal/adaptive", "internal/flowqueue", "internal/hidden", "internal/instant", "internal/list", "internal/marks",
		"poolimpl", "poolimpl/inspection", "poolimpl/integration", "poolimpl/priorityqueue",
		"poolimpl/schedule", "poolimpl/stopwatch", "pools",
	},
}

// runtimeImports returns the packages of the runtime that the one in dir imports, leaving out its tests.
func runtimeImports(t *testing.T, dir string) (imported []string) {
	t.Helper()
	pkg, err := build.ImportDir(dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if within, ok := strings.CutPrefix(path, runtimePath); ok {
			imported = append(imported, within)
		}
	}
	return imported
}

func TestPackagesImportOnlyTheirOwnLayers(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		sources, err := filepath.Glob(filepath.Join(dir, "*.go"))
		if err != nil || dir == "." || len(sources) == 0 {
			return err
		}
		checked++
		allowed, known := mayImport[filepath.ToSlash(dir)]
		if !known {
			t.Errorf("%s is missing from mayImport", dir)
		}
		for _, imported := range runtimeImports(t, dir) {
			if !slices.Contains(allowed, imported) {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if checked != len(mayImport) {
		t.Errorf("found %d packages, and mayImport has %d", checked, len(mayImport))
	}
}
