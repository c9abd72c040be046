package gen

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"
)

// Change is a file whose content is not what its spec gives.
type Change struct {
	Path string
	Old  []byte // nil if the file is missing
	New  []byte // nil if the file must go

	ownsFolder bool // the folder is created for the file, and removed once it is empty
}

// Diff returns the change as a unified diff, with paths as git writes them.
func (c Change) Diff() []byte {
	name := func(side string, content []byte) string {
		if content == nil {
			return "/dev/null"
		}
		return filepath.ToSlash(side + "/" + c.Path)
	}
	return diff.Diff(name("a", c.Old), withLF(c.Old), name("b", c.New), c.New)
}

// SameFile reports whether c and other concern one existing file.
func (c Change) SameFile(other Change) bool {
	a, errA := os.Lstat(c.Path)
	b, errB := os.Lstat(other.Path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// withLF undoes the line endings that git may have given a checkout.
func withLF(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }
