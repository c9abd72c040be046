package gen

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/gen/internal/resolve"
	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
	"github.com/poolgen/poolgen/spec"
)

// compareCopies returns how the copies of the runtime differ from what pkgs need. sources has the new
// text of their pools, and pools has the changes to those. A copy that these leave unused is removed.
func compareCopies(pkgs []*resolve.Package, sources map[spec.Text][]byte, pools []Change, diags *spec.Diagnostics) ([]Change, error) {
	var changes []Change
	var specs []string
	importers := make(map[string][][]byte) // by the root of a copy
	for _, pkg := range pkgs {
		specs = append(specs, pkg.Spec.Path)
		if pkg.Runtime == nil {
			continue
		}
		root := rootOfCopy(pkg.Runtime)
		for _, pool := range pkg.Pools {
			importers[root] = append(importers[root], sources[pool.Spec.Key])
		}
	}

	users := newCopyUsers(specs, pools)
	seen := make(map[string]bool)
	for _, pkg := range pkgs {
		if pkg.Runtime == nil {
			continue
		}
		root := rootOfCopy(pkg.Runtime)
		if seen[root] {
			continue
		}
		seen[root] = true
		stale, err := compareCopy(root, pkg, importers[root], users, diags)
		if err != nil {
			return nil, err
		}
		changes = append(changes, stale...)
	}

	// Any other copy that a changed pool used to import may have lost its last user.
	for _, pool := range pools {
		for _, root := range copiesImported(filepath.Dir(pool.Path), pool.Old) {
			if seen[root] {
				continue
			}
			seen[root] = true
			files, err := filesOfCopy(root, pool.Path)
			if err != nil {
				return nil, err
			}
			if len(files) > 0 && !users.need(root) {
				changes = append(changes, files...)
			}
		}
	}
	return changes, nil
}

func rootOfCopy(runtime *resolve.Runtime) string {
	return filepath.Join(realPath(runtime.Module), runtime.Dir)
}

// neededFiles returns the files that a copy must have: those that pools import, and those that the
// module's other pools do. present is the files that the copy has now. Searching the module is
// slow, so that happens only if one of them would otherwise be removed.
func neededFiles(runtime *resolve.Runtime, pools [][]byte, present []Change, users *copyUsers) []runtimecopy.File {
	needed := runtimecopy.Needed(runtime.Files, runtime.ImportPath, pools)
	isSurplus := func(old Change) bool {
		pkg, _ := runtimecopy.PackageOf(old.Old)
		return !slices.ContainsFunc(needed, func(file runtimecopy.File) bool { return file.Package == pkg })
	}
	if !slices.ContainsFunc(present, isSurplus) {
		return needed
	}
	pools = slices.Concat(pools, users.importersOf(rootOfCopy(runtime)))
	return runtimecopy.Needed(runtime.Files, runtime.ImportPath, pools)
}

// compareCopy compares the copy in root with the one that pkg asks for, and that pools import.
func compareCopy(root string, pkg *resolve.Package, pools [][]byte, users *copyUsers, diags *spec.Diagnostics) ([]Change, error) {
	obsolete, err := filesOfCopy(root, pkg.Spec.Path)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range neededFiles(pkg.Runtime, pools, obsolete, users) {
		change := Change{Path: spelledLike(pkg.Spec.Path, filepath.Join(root, file.Path())), New: file.Content, ownsFolder: true}
		obsolete = slices.DeleteFunc(obsolete, func(old Change) bool { return old.Path == change.Path })
		name := path.Join(pkg.Spec.Runtime.Value, file.Path())

		if _, err := os.Lstat(change.Path); errors.Is(err, fs.ErrNotExist) {
			if hasGoFiles(filepath.Dir(change.Path)) {
				diags.Errorf(pkg.Spec.Runtime.Pos, "%s holds another package, which the runtime cannot join: move it, or name another folder", path.Dir(name))
			}
		} else {
			change.Old, err = os.ReadFile(change.Path)
			if err != nil || !isCopiedOrBlank(change.Old) {
				diags.Errorf(pkg.Spec.Runtime.Pos, "%s was not written by poolgen and will not be overwritten: move it, or name another folder", name)
			}
		}
		if !bytes.Equal(withLF(change.Old), change.New) {
			changes = append(changes, change)
		}
	}
	return append(changes, obsolete...), nil
}

func isCopiedOrBlank(content []byte) bool {
	_, isCopied := runtimecopy.PackageOf(content)
	return isCopied || len(bytes.TrimSpace(content)) == 0
}

func hasGoFiles(dir string) bool {
	entries, _ := os.ReadDir(dir) // it need not exist
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return filepath.Ext(entry.Name()) == ".go" && !resolve.IsSkipped(entry.Name())
	})
}

// filesOfCopy returns the files that the copy in root has now, as removals, with paths spelled like example.
func filesOfCopy(root, example string) ([]Change, error) {
	if _, err := os.Stat(root); err != nil {
		return nil, nil
	}
	return copiedFilesBelow(spelledLike(example, root), func(owner string) bool { return owner == root })
}

// unusedCopiesBelow returns the files in a tree that belong to no copy that is needed, as removals.
func unusedCopiesBelow(tree string, users *copyUsers) ([]Change, error) {
	return copiedFilesBelow(tree, func(root string) bool { return !users.need(root) })
}

// copiedFilesBelow returns, as removals, the files in a tree whose copy has a root that is wanted.
func copiedFilesBelow(tree string, wanted func(root string) bool) ([]Change, error) {
	var files []Change
	err := walkFolders(tree, func(dir string) error {
		name := filepath.Base(dir)
		if name == "." || name == ".." {
			name = filepath.Base(realPath(dir))
		}
		file := filepath.Join(dir, runtimecopy.FileName(name))
		content, _ := os.ReadFile(file) // most folders have none
		pkg, isCopied := runtimecopy.PackageOf(content)
		if !isCopied {
			return nil
		}
		root := strings.TrimSuffix(realPath(dir), filepath.FromSlash("/"+pkg))
		if wanted(root) {
			files = append(files, Change{Path: file, Old: content, ownsFolder: true})
		}
		return nil
	})
	return files, err
}

// realPath returns the one name of a file: absolute and, if it exists, without links.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// spelledLike makes a real path relative to the current folder, if example is.
func spelledLike(example, name string) string {
	if rel, err := filepath.Rel(realPath("."), name); err == nil && !filepath.IsAbs(example) {
		return rel
	}
	return name
}
