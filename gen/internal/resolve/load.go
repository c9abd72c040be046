package resolve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/gen/internal/buildtags"
	"github.com/poolgen/poolgen/internal/gomod"
	"github.com/poolgen/poolgen/spec"
)

// module is the folders that share a go.mod. One run of the go command lists them all.
type module struct {
	root    string
	tags    string
	env     gomod.Env
	folders []*folder

	runtimes map[*spec.File]*Runtime // the copies that the specs ask for

	// These describe the latest load, and the next one replaces them.
	target  *buildtags.Target            // nil for the one that the environment and tags give
	byDir   map[string]*packages.Package // the packages of the folders, and the probe package
	catalog []*packages.Package          // all of the module, once a spec has a qualifier that nothing imports
}

func groupByModule(folders []*folder, tags string, diags *spec.Diagnostics) []*module {
	var modules []*module
	byRoot := make(map[string]*module)
	for _, f := range folders {
		root, ok := gomod.Root(f.dir)
		if !ok {
			diags.Errorf(startOf(f.specs[0]), "this folder is not in a Go module: run `go mod init` first")
			continue
		}
		if byRoot[root] == nil {
			byRoot[root] = &module{root: root, tags: tags, env: gomod.ReadEnv(root)}
			modules = append(modules, byRoot[root])
		}
		byRoot[root].folders = append(byRoot[root].folders, f)
	}
	return modules
}

// probeDir returns the folder of the probe package, which exists only in the overlay. It imports
// the runtime, all that the specs list under imports, and the standard packages that they name,
// so that the go command lists them.
// Importing them from the specs' own packages would let one bad import, such as a cycle, spoil
// those packages' metadata.
func (m *module) probeDir() string { return filepath.Join(m.root, "poolgen-probe") }

func (m *module) config(mode packages.LoadMode) *packages.Config {
	cfg := &packages.Config{
		Mode:       mode,
		Dir:        m.root,
		Env:        append(os.Environ(), gomod.NoGOFLAGS),
		BuildFlags: m.env.ListFlags(m.tags),
	}
	if m.target != nil {
		cfg.Env = append(cfg.Env, m.target.Env()...)
		cfg.BuildFlags = append(cfg.BuildFlags, m.target.Flag())
	}
	return cfg
}

// probeSource returns the one file of the probe package.
func (m *module) probeSource() []byte {
	probe := []byte("package probe\n")
	for _, f := range m.folders {
		for _, file := range f.specs {
			for _, imp := range file.Imports {
				if imp.Path.Value != "C" { // which would make the probe need cgo
					probe = fmt.Appendf(probe, "import _ %q\n", imp.Path.Value)
				}
			}
			for _, path := range standardImports(file) {
				probe = fmt.Appendf(probe, "import _ %q\n", path)
			}
		}
	}
	// Under -mod=mod, importing a runtime that go.mod lacks would add it there.
	if m.needsSharedRuntime() && m.env.MaySelectRuntime() {
		probe = fmt.Appendf(probe, "import _ %q\n", sharedRuntime)
	}
	return probe
}

// load lists the module's folders and their dependencies.
func (m *module) load(files overlay, target *buildtags.Target) error {
	m.target = target
	m.catalog = nil
	var dirs []string
	for _, f := range m.folders {
		dirs = append(dirs, m.pattern(f.dir))
	}
	dirs = append(dirs, m.pattern(m.probeDir()))
	files[filepath.Join(m.probeDir(), "probe.go")] = m.probeSource()

	// Any mode beyond these would have the go command run cgo or the compiler.
	cfg := m.config(packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule)
	cfg.Overlay = files
	roots, err := packages.Load(cfg, dirs...)
	if err != nil {
		return err
	}
	m.byDir = make(map[string]*packages.Package)
	for _, pkg := range roots {
		m.byDir[pkg.Dir] = pkg
	}
	if m.byDir[m.probeDir()] == nil {
		// The module itself is out of reach, as when go.work omits it.
		for _, pkg := range roots {
			if err := whyMissing(pkg); err != nil {
				return err
			}
		}
		return errors.New("the go command does not list its packages")
	}
	return nil
}

// pattern names a folder of the module to the go command. It leaves out the folders above the
// module, in whose names "..." would be a wildcard.
func (m *module) pattern(dir string) string {
	within, _ := filepath.Rel(m.root, dir) // both are absolute
	return "./" + filepath.ToSlash(within)
}

// packageIn returns the loaded package of f.
func (m *module) packageIn(f *folder) (*packages.Package, error) {
	pkg := m.byDir[f.dir]
	if pkg == nil && strings.Contains(m.pattern(f.dir), "...") {
		return nil, fmt.Errorf(`the go command takes the "..." in %s for a wildcard: rename that folder`, m.pattern(f.dir))
	}
	if pkg == nil {
		return nil, errors.New("the go command does not list this folder")
	}
	if len(pkg.Errors) == 0 {
		return pkg, nil
	}
	// The stubs file is not the user's, so the message names the key that its package clause came from.
	first := pkg.Errors[0]
	first.Msg = strings.ReplaceAll(first.Msg, stubsFile, "the key `package` of "+filepath.Base(f.specs[0].Path))
	if first.Pos == "" {
		return nil, errors.New(first.Msg)
	}
	return nil, first
}

// imported returns the package at a path that the probe package imports.
func (m *module) imported(path string) (*packages.Package, error) {
	pkg := m.byDir[m.probeDir()].Imports[path]
	if pkg == nil {
		return nil, errors.New("it is not the path of a Go package")
	}
	return pkg, whyMissing(pkg)
}

// packagesNamed searches the module, at the cost of a second load.
func (m *module) packagesNamed(name string) []*packages.Package {
	if m.catalog == nil {
		m.catalog, _ = packages.Load(m.config(packages.NeedName), "./...")
	}
	var found []*packages.Package
	for _, pkg := range m.catalog {
		if pkg.Name == name {
			found = append(found, pkg)
		}
	}
	return found
}

// whyMissing returns the go command's reason for not finding pkg, or nil if it
// did. Other errors in a dependency are left to the compiler.
func whyMissing(pkg *packages.Package) error {
	if pkg.Name != "" || len(pkg.Errors) == 0 {
		return nil
	}
	return errors.New(pkg.Errors[0].Msg)
}
