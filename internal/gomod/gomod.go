package gomod

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"golang.org/x/mod/modfile"
)

const poolgenModule = "github.com/poolgen/poolgen"

// Tool is the import path of the command.
const Tool = poolgenModule + "/cmd/poolgen"

// Root returns the folder of the go.mod that governs dir, an absolute path.
func Root(dir string) (root string, ok bool) {
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// Identity returns the module path in the go.mod at path, and the version on its go line.
func Identity(path string) (modulePath, goVersion string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	file, err := modfile.ParseLax(path, content, nil)
	switch {
	case err != nil:
		return "", "", err
	case file.Module == nil:
		return "", "", fmt.Errorf("%s has no module line", path)
	case file.Go == nil:
		return file.Module.Mod.Path, "1.16", nil // as the go command assumes
	}
	return file.Module.Mod.Path, file.Go.Version, nil
}

// Setup is what a go.mod says of poolgen.
type Setup struct {
	exists, hasRuntime, hasTool bool
}

// Current returns the setup of the module that holds the current folder, if one does.
func Current() (Setup, error) {
	dir, err := os.Getwd()
	if err != nil {
		return Setup{}, err
	}
	root, ok := Root(dir)
	if !ok {
		return Setup{}, nil
	}
	return readSetup(ReadEnv(root).ModFile)
}

func readSetup(path string) (Setup, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Setup{}, err
	}
	file, err := modfile.Parse(path, content, nil)
	if err != nil {
		return Setup{}, err
	}
	return Setup{
		exists: true,
		hasRuntime: file.Module != nil && file.Module.Mod.Path == poolgenModule ||
			slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == poolgenModule }),
		hasTool: slices.ContainsFunc(file.Tool, func(t *modfile.Tool) bool { return t.Path == Tool }),
	}, nil
}

// Command returns the words that run poolgen.
func (s Setup) Command() string {
	if s.hasTool {
		return "go tool poolgen"
	}
	return "poolgen"
}

// MissingSteps returns the commands to run before a generated pool can be built.
func (s Setup) MissingSteps() []string {
	var steps []string
	if !s.exists {
		steps = append(steps, "go mod init example.com/project")
	}
	if !s.hasRuntime {
		version, released := OwnVersion()
		if !released {
			version = "latest"
		}
		steps = append(steps, fmt.Sprintf("go get %s@%s", poolgenModule, version))
	}
	return steps
}

// OwnVersion returns this binary's version, and whether `go get` can fetch that. It cannot if the
// binary was built from a checkout.
func OwnVersion() (version string, released bool) {
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Sum == "" {
		return "built from a checkout", false
	}
	return info.Main.Version, true
}
