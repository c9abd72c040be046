package resolve

import (
	"encoding/json"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"github.com/poolgen/poolgen/spec"
)

const stubsFile = "poolgen-stubs.go"

// overlay maps absolute file names to the content that loading sees instead of
// what is on disk.
type overlay map[string][]byte

func (o overlay) readFile(path string) ([]byte, error) {
	if content, ok := o[path]; ok {
		return content, nil
	}
	return os.ReadFile(path)
}

// addFrom takes in the file that the go command's -overlay flag names, if any, since a listing
// has only one overlay. The entries that o already has take precedence.
func (o overlay) addFrom(overlayFile string) error {
	if overlayFile == "" {
		return nil
	}
	text, err := os.ReadFile(overlayFile)
	if err != nil {
		return err
	}
	var theirs struct{ Replace map[string]string }
	if err := json.Unmarshal(text, &theirs); err != nil {
		return err
	}
	for name, replacement := range theirs.Replace {
		path, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		if _, taken := o[path]; taken {
			continue
		}
		// An empty replacement deletes the file, for which go/packages has no means but a constraint.
		content := []byte("//go:build ignore\n\npackage deleted\n")
		if replacement != "" {
			content, err = os.ReadFile(replacement)
		}
		// The go command minds a missing replacement only if it needs the file.
		if err == nil {
			o[path] = content
		}
	}
	return nil
}

// addStubs hides f's old output and declares the types that the new output
// will, so that the result does not depend on what an earlier run left behind.
func (o overlay) addStubs(f *folder) {
	clause := "package " + f.name + "\n"
	for _, output := range f.outputs {
		if f.replaces(output) || !parsesAs(f.name, output.Content) {
			o[filepath.Join(f.dir, output.Name)] = []byte(clause)
		}
	}

	stubs := []byte(clause)
	for _, file := range f.specs {
		for _, pool := range file.Pools {
			names := []string{pool.Names.Pool, pool.Names.Future}
			if pool.Kind == spec.ForkJoin {
				names = append(names, pool.Names.Scope, pool.Names.Fork)
			}
			for _, name := range names {
				if _, taken := f.declared[name]; !taken {
					stubs = fmt.Appendf(stubs, "type %s struct{}\n", name)
				}
			}
		}
	}
	o[filepath.Join(f.dir, stubsFile)] = stubs
}

// replaces reports whether this run rewrites or removes output, as opposed to
// leaving it to another spec in the folder.
func (f *folder) replaces(output Output) bool {
	return slices.ContainsFunc(f.specs, func(file *spec.File) bool {
		return filepath.Base(file.Path) == output.Spec ||
			slices.ContainsFunc(file.Pools, func(pool *spec.Pool) bool { return pool.Names.File == output.Name })
	})
}

// parsesAs reports whether content is a well-formed file of the named package.
func parsesAs(packageName string, content []byte) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	return err == nil && file.Name.Name == packageName
}
