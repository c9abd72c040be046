package golden

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	goldenSuffix   = ".golden"
	settingsFile   = "settings"
	stderrFile     = "stderr"
	transcriptFile = "transcript"
	writtenFile    = "written"
)

// expect compares got with the golden file for name. A missing file stands for no output.
func (f folder) expect(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join(f.source(), name+goldenSuffix)
	want, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	switch {
	case got == string(want):
		return
	case !*update || t.Failed(): // The output of a failed run is never worth keeping.
		t.Errorf("if this change is intended, run with -update:\n%s", difference(path, string(want), "got", got))
		return
	case got == "":
		err = os.Remove(path)
	default:
		err = os.WriteFile(path, []byte(got), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// expectOnly finds golden files that nothing is compared with, such as that of a pool no longer written.
func (f folder) expectOnly(t *testing.T, used []string) {
	t.Helper()
	for file := range f.inputs {
		if name, ok := strings.CutSuffix(file, goldenSuffix); ok && !slices.Contains(used, name) {
			f.expect(t, name, "")
		}
	}
}

func difference(oldName, oldText, newName, newText string) []byte {
	return diff.Diff(oldName, []byte(oldText), newName, []byte(newText))
}
