package testmod

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Path is the module path of every Module. It is fixed because it is part of the build cache's keys,
// and foreign so that poolgen's internal packages are out of reach, as they are for users.
const Path = "example.com/downstream"

// Module is a Go module that requires the checkout and has poolgen as a tool.
// Its methods take names with slashes, relative to Dir.
type Module struct {
	Dir string
}

// New makes a module in dir, an empty folder outside the checkout that the caller removes.
func New(dir string) (*Module, error) {
	root, err := checkoutDir()
	if err != nil {
		return nil, err
	}
	// Starting from the checkout's own requirements and sums leaves nothing to look up on the network.
	m := &Module{Dir: dir}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		if err := m.WriteFile(name, string(content)); err != nil {
			return nil, err
		}
	}
	_, err = m.Go("mod", "edit", "-module="+Path,
		"-require="+poolgenModule+"@v0.0.0", "-replace="+poolgenModule+"="+root)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// WriteFile writes a file, and makes the folders above it.
func (m *Module) WriteFile(name, content string) error {
	path := m.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}

// CopyFS copies a tree into the folder dir. It overwrites nothing.
func (m *Module) CopyFS(dir string, tree fs.FS) error {
	return os.CopyFS(m.path(dir), tree)
}

// Files returns the content of every file below dir, by its name relative to dir.
func (m *Module) Files(dir string) (map[string]string, error) {
	tree := os.DirFS(m.path(dir))
	files := make(map[string]string)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	})
	return files, err
}

func (m *Module) path(name string) string {
	return filepath.Join(m.Dir, filepath.FromSlash(name))
}
