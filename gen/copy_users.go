package gen

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/internal/gomod"
	"github.com/poolgen/poolgen/spec"
)

// copyUsers finds out which copies of the runtime a spec names or a pool imports. A copy is
// identified by the real path of its root folder.
type copyUsers struct {
	unread    []string            // specs that a search may miss, since they can have any name
	leaving   map[string]bool     // the pools whose present imports do not count
	searched  map[string]bool     // by module
	used      map[string]bool     // the copies that are known to be in use so far
	importers map[string][][]byte // the pools that a search has found to import each copy
}

func newCopyUsers(specs []string, leaving []Change) *copyUsers {
	u := &copyUsers{
		unread:    specs,
		leaving:   map[string]bool{},
		searched:  map[string]bool{},
		used:      map[string]bool{},
		importers: map[string][][]byte{},
	}
	for _, pool := range leaving {
		u.leaving[realPath(pool.Path)] = true
	}
	return u
}

// need reports whether anything uses the copy in root. Only as a last resort does it search the module.
func (u *copyUsers) need(root string) bool {
	for !u.used[root] && len(u.unread) > 0 {
		u.readSpec(u.unread[0])
		u.unread = u.unread[1:]
	}
	if !u.used[root] {
		u.searchAround(root)
	}
	return u.used[root]
}

// importersOf returns the text of each pool in its module that imports the copy in root, and is not about to change.
func (u *copyUsers) importersOf(root string) [][]byte {
	u.searchAround(root)
	return u.importers[root]
}

// searchAround searches the module that has root, unless that has been done.
func (u *copyUsers) searchAround(root string) {
	if module, ok := gomod.Root(root); ok && !u.searched[module] {
		u.searched[module] = true
		u.search(module)
	}
}

// search records the copies that the specs and pools of a module use. It also looks where "./..."
// does not, since a user can generate a spec there by naming it. It skips what it cannot read.
func (u *copyUsers) search(module string) {
	_ = filepath.WalkDir(module, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if owner, _ := gomod.Root(dir); owner != module {
			return filepath.SkipDir
		}
		if dir != module && (entry.Name() == ".git" || entry.Name() == "vendor") {
			return filepath.SkipDir
		}
		specs := make(map[string]bool)
		for _, name := range specNames {
			specs[name] = true
		}
		outputs, _ := resolve.Outputs(dir)
		for _, output := range outputs {
			specs[filepath.Base(output.Spec)] = true
			if !u.leaving[filepath.Join(dir, output.Name)] {
				for _, root := range copiesImported(dir, output.Content) {
					u.used[root] = true
					u.importers[root] = append(u.importers[root], output.Content)
				}
			}
		}
		for name := range specs {
			u.readSpec(filepath.Join(dir, name))
		}
		return nil
	})
}

// readSpec records the copy that a spec names, if the spec exists and names one.
func (u *copyUsers) readSpec(path string) {
	data, err := readSpec(path)
	if err != nil {
		return
	}
	if file, _ := spec.Parse(path, data); file != nil && file.Runtime.IsSet() {
		u.used[realPath(filepath.Join(realPath(filepath.Dir(path)), file.Runtime.Value))] = true
	}
}

// runtimeImport matches the import of poolimpl, which every pool has. A pool with the markers of a
// merge conflict cannot be parsed, and may have two such imports.
var runtimeImport = regexp.MustCompile(`(?m)^\t(?:\w+ )?"([^"\n]+)/poolimpl"\r?$`)

// copiesImported returns the folders of its own module from which a pool in dir imports the runtime.
func copiesImported(dir string, pool []byte) []string {
	matches := runtimeImport.FindAllSubmatch(pool, -1)
	module, ok := gomod.Root(realPath(dir))
	if !ok || matches == nil {
		return nil
	}
	modulePath, _, err := gomod.Identity(filepath.Join(module, "go.mod"))
	if err != nil {
		return nil
	}
	var roots []string
	for _, match := range matches {
		if within, ok := strings.CutPrefix(string(match[1])+"/", modulePath+"/"); ok && filepath.IsLocal("./"+within) {
			roots = append(roots, filepath.Join(module, within))
		}
	}
	return roots
}
