package gen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/gen"
)

func create(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	if got, err := filepath.Glob("*"); err != nil || !slices.Equal(got, want) {
		t.Errorf("the folder holds %v (%v), want %v", got, err, want)
	}
}

func TestWriteRemovesWhatAKilledRunStaged(t *testing.T) {
	t.Chdir(t.TempDir())
	create(t, ".poolgen-ABCDEFGHIJKLMNOPQRSTUVWXYZ", ".poolgen-notes")
	if err := gen.Write([]gen.Change{{Path: "a_pool.gen.go", New: []byte("package a\n")}}); err != nil {
		t.Fatal(err)
	}
	wantFiles(t, ".poolgen-notes", "a_pool.gen.go")
}

func TestGeneratorsMayWriteAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	create(t, "orphan_pool.gen.go")
	changes := []gen.Change{{Path: "orphan_pool.gen.go", Old: []byte{}}}
	var want []string
	for i := range 100 {
		want = append(want, fmt.Sprintf("p%02d_pool.gen.go", i))
		changes = append(changes, gen.Change{Path: want[i], New: []byte("package a\n")})
	}
	var generators sync.WaitGroup
	for range 8 {
		generators.Go(func() {
			if err := gen.Write(changes); err != nil {
				t.Error(err)
			}
		})
	}
	generators.Wait()
	wantFiles(t, want...)
}
