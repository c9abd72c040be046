package golden

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/poolgen/poolgen/internal/testmod"
)

// folder is one case.
type folder struct {
	group, name string
	inputs      map[string]string // its files before poolgen ran
}

// dir is the case's folder in its module.
func (f folder) dir() string { return path.Join(f.group, f.name) }

// source is the case's folder in the checkout.
func (f folder) source() string { return filepath.Join("testdata", f.group, f.name) }

// changes returns the folder's files as they are now, and the names of those added, altered or removed.
func (f folder) changes(mod *testmod.Module) (files map[string]string, changed []string, err error) {
	if files, err = mod.Files(f.dir()); err != nil {
		return nil, nil, err
	}
	for name, content := range files {
		if before, existed := f.inputs[name]; !existed || before != content {
			changed = append(changed, name)
		}
	}
	for name := range f.inputs {
		if _, exists := files[name]; !exists {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return files, changed, nil
}

// stage copies all the cases of a group into a new module.
func stage(group string) (*testmod.Module, []folder, error) {
	mod, err := testmod.New(filepath.Join(scratch, group))
	if err != nil {
		return nil, nil, err
	}
	entries, err := os.ReadDir(filepath.Join("testdata", group))
	if err != nil {
		return nil, nil, err
	}
	var folders []folder
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		f := folder{group: group, name: entry.Name()}
		if err := mod.CopyFS(f.dir(), os.DirFS(f.source())); err != nil {
			return nil, nil, err
		}
		if f.inputs, err = mod.Files(f.dir()); err != nil {
			return nil, nil, err
		}
		folders = append(folders, f)
	}
	if len(folders) == 0 {
		return nil, nil, fmt.Errorf("no case in testdata/%s", group)
	}
	return mod, folders, nil
}
