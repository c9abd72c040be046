package main

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func sorted(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "lines")
	var out strings.Builder
	if err := errors.Join(os.WriteFile(name, []byte(text), 0o666), sortFile(name, &out)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// The expected texts are those of GNU sort under LC_ALL=C.
func TestEdgesOfLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "",
		"\n":                 "\n",
		"b\na":               "a\nb\n",
		"a\tb\na\n\n":        "\na\na\tb\n",
		"é\nz\r\nZ\n\xff\nz": "Z\nz\nz\r\né\n\xff\n",
	} {
		if got := sorted(t, text); got != want {
			t.Errorf("%q sorts as %q, want %q", text, got, want)
		}
	}
}

func TestManyLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := make([]string, 10*shortRun+1)
	for i := range lines {
		for range random.IntN(6) {
			lines[i] += string("\x00\tab\xc3"[random.IntN(5)])
		}
	}
	got := sorted(t, strings.Join(lines, "\n")+"\n")
	if slices.Sort(lines); got != strings.Join(lines, "\n")+"\n" {
		t.Error("the lines are not in byte order")
	}
}

func TestAMissingFileIsAnError(t *testing.T) {
	if err := sortFile(filepath.Join(t.TempDir(), "missing"), io.Discard); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
