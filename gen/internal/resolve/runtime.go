package resolve

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	xmodule "golang.org/x/mod/module"

	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
	"github.com/poolgen/poolgen/internal/gomod"
	"github.com/poolgen/poolgen/spec"
)

// placeRuntimes finds the places of the copies that the specs ask for. The overlay gets their
// files, since the user's code may import one that is stale or has yet to be written.
func (m *module) placeRuntimes(files overlay, diags *spec.Diagnostics) {
	m.runtimes = make(map[*spec.File]*Runtime)
	made := make(map[string][]runtimecopy.File)
	for _, f := range m.folders {
		for _, file := range f.specs {
			if !file.Runtime.IsSet() {
				continue
			}
			runtime, err := m.placeRuntime(f.dir, file.Runtime.Value, made)
			if err != nil {
				diags.Errorf(file.Runtime.Pos, "runtime cannot be %q: %s", file.Runtime.Value, oneLine(err.Error()))
				continue
			}
			m.runtimes[file] = runtime
			for _, copied := range runtime.Files {
				files[filepath.Join(m.root, runtime.Dir, copied.Path())] = copied.Content
			}
		}
	}
}

// placeRuntime returns the copy that a spec in specDir wants in folder, or says why it cannot go
// there. made caches the files of each copy, by import path.
func (m *module) placeRuntime(specDir, folder string, made map[string][]runtimecopy.File) (*Runtime, error) {
	modulePath, goVersion, err := gomod.Identity(m.env.ModFile)
	if err != nil {
		return nil, err
	}
	own, ownErr := filepath.Rel(m.root, specDir)
	dir, err := filepath.Rel(m.root, filepath.Join(specDir, folder))
	leavesModule := dir == ".." || strings.HasPrefix(filepath.ToSlash(dir), "../")
	if ownErr != nil || err != nil || leavesModule {
		return nil, fmt.Errorf("it is outside the module %s; name a folder inside it", modulePath)
	}
	runtime := &Runtime{Module: m.root, Dir: filepath.ToSlash(dir)}
	runtime.ImportPath = path.Join(modulePath, runtime.Dir)
	if err := checkImportable(runtime, path.Join(modulePath, filepath.ToSlash(own))); err != nil {
		return nil, err
	}

	if made[runtime.ImportPath] == nil {
		made[runtime.ImportPath], err = runtimecopy.Files(runtime.ImportPath)
		if err != nil {
			return nil, fmt.Errorf("it cannot be copied, which is a fault in poolgen: %w", err)
		}
	}
	runtime.Files = made[runtime.ImportPath]
	for _, file := range runtime.Files {
		if err := m.checkPackageFolder(path.Join(runtime.Dir, file.Package)); err != nil {
			return nil, err
		}
	}
	if version.Compare("go"+goVersion, "go"+runtimecopy.GoVersion) < 0 {
		return nil, fmt.Errorf("the copy needs Go %[1]s, and go.mod is at %[2]s; run `go mod edit -go=%[1]s`", runtimecopy.GoVersion, goVersion)
	}
	return runtime, nil
}

// checkImportable says why the package at importer could not import a copy.
func checkImportable(runtime *Runtime, importer string) error {
	if invalid, ok := errors.AsType[*xmodule.InvalidPathError](xmodule.CheckImportPath(runtime.ImportPath)); ok {
		return fmt.Errorf("it gives no import path (%w); choose another name", invalid.Err)
	}
	for name := range strings.SplitSeq(runtime.Dir, "/") {
		if name != "." && IsSkipped(name) {
			return fmt.Errorf("the go command sets a folder named %s apart from the module's packages; choose another name", name)
		}
	}
	if !isVisible(runtime.ImportPath+"/pools", importer) {
		return fmt.Errorf("it is internal, and out of the reach of %s; move it up", importer)
	}
	return nil
}

// checkPackageFolder says why a package of the copy cannot go in dir, a path within the module.
func (m *module) checkPackageFolder(dir string) error {
	if slices.ContainsFunc(m.folders, func(f *folder) bool { return f.dir == filepath.Join(m.root, dir) }) {
		return fmt.Errorf("its package %s would share a folder with a spec; name a new folder", dir)
	}
	var step string
	for name := range strings.SplitSeq(dir, "/") {
		step = path.Join(step, name)
		info, err := os.Lstat(filepath.Join(m.root, step))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Mode().IsRegular():
			return fmt.Errorf("%s is a file; name a folder", step)
		case !info.IsDir():
			return fmt.Errorf("%s is a link, and what it leads to is no part of the module; name a real folder", step)
		}
		if root, _ := gomod.Root(filepath.Join(m.root, step)); root != m.root {
			return fmt.Errorf("%s is another module; name a folder of this one", step)
		}
	}
	return nil
}

// IsSkipped reports whether the go command leaves a folder out of "./...".
func IsSkipped(name string) bool {
	return name == "vendor" || name == "testdata" || name[0] == '.' || name[0] == '_'
}
