package golden

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// Every change of a template is repeated in each committed pool, which buries it in review.
func TestFewGeneratedLinesAreCommitted(t *testing.T) {
	const budget = 15_000
	// The folders are walked, since a source archive has no git to ask.
	checkout := os.DirFS("../..")
	var total int
	var listing strings.Builder
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.HasSuffix(strings.TrimSuffix(name, goldenSuffix), "_pool.gen.go"):
			return nil
		}
		content, err := fs.ReadFile(checkout, name)
		lines := bytes.Count(content, []byte("\n"))
		total += lines
		fmt.Fprintf(&listing, "%6d %s\n", lines, name)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if total == 0 || total > budget {
		t.Errorf("found %d generated lines, want some and at most %d:\n%s", total, budget, &listing)
	}
}
