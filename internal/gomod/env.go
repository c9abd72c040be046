package gomod

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Env is what the go command's environment says about the files that make up a module's build.
//
// GOFLAGS is meant for `go build`, and many of its flags break `go list` or change its output.
// So a listing runs under [NoGOFLAGS], with only the flags that select files.
type Env struct {
	ModFile   string // the absolute path of go.mod, or of the file that -modfile puts in its place
	Overlay   string // the absolute path that -overlay gives, if any
	Workspace bool   // a go.work applies

	root    string
	goflags map[string]string // the last value of each flag
}

// NoGOFLAGS clears that variable. An empty value would let in the one that `go env -w` has saved.
const NoGOFLAGS = "GOFLAGS= "

// ReadEnv asks the go command about the module in root. It leaves a go command that does not
// work for the package load to report.
func ReadEnv(root string) Env {
	var vars struct{ GOFLAGS, GOWORK string }
	command := exec.Command("go", "env", "-json", "GOFLAGS", "GOWORK")
	command.Dir = root
	if out, err := command.Output(); err == nil {
		_ = json.Unmarshal(out, &vars)
	}
	env := Env{Workspace: vars.GOWORK != "" && vars.GOWORK != "off", root: root, goflags: parseGOFLAGS(vars.GOFLAGS)}
	env.ModFile = cmp.Or(env.fileOf("modfile"), filepath.Join(root, "go.mod"))
	env.Overlay = env.fileOf("overlay")
	return env
}

// goflag matches one flag of GOFLAGS, which is in quotes if it holds a space.
var goflag = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

func parseGOFLAGS(text string) map[string]string {
	flags := make(map[string]string)
	for _, match := range goflag.FindAllStringSubmatch(text, -1) {
		name, value, hasValue := strings.Cut(cmp.Or(match[1:]...), "=")
		if !hasValue {
			value = "true"
		}
		flags[strings.TrimLeft(name, "-")] = value
	}
	return flags
}

// fileOf returns the absolute path of the file that a flag names for this module, or "".
//
// A relative path starts at the current folder or, since `go generate` changes that to each
// package's, at the module's root. A path meant for the module around the current folder does not
// apply to another.
func (e Env) fileOf(flag string) string {
	name := e.goflags[flag]
	if name == "" {
		return ""
	}
	here, _ := filepath.Abs(name) // it fails only without a current folder
	if inAnotherModule(e.root) {
		here = ""
	}
	atRoot := filepath.Join(e.root, name)
	if !exists(here) && !filepath.IsAbs(name) && exists(atRoot) {
		return atRoot
	}
	return here
}

// inAnotherModule reports whether the current folder is in a module other than the one in root.
func inAnotherModule(root string) bool {
	dir, _ := os.Getwd() // without one, Root finds no module
	current, ok := Root(dir)
	return ok && current != root
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ListFlags returns the flags with which `go list` selects the files that `go build` would, less
// the overlay. tags, unless empty, takes the place of those in GOFLAGS.
func (e Env) ListFlags(tags string) []string {
	var flags []string
	for _, name := range []string{"mod", "modcacherw", "compiler"} {
		if value, ok := e.goflags[name]; ok {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	if e.ModFile != filepath.Join(e.root, "go.mod") {
		flags = append(flags, "-modfile="+e.ModFile)
	}

	list := strings.Fields(strings.ReplaceAll(cmp.Or(tags, e.goflags["tags"]), ",", " "))
	// As tags these select the same files, and work for every platform and without cgo.
	for _, name := range []string{"race", "msan", "asan"} {
		if set, _ := strconv.ParseBool(e.goflags[name]); set && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return append(flags, "-tags="+strings.Join(list, ","))
}

// MaySelectRuntime reports whether the build can take poolgen's runtime from somewhere without
// a change to go.mod.
func (e Env) MaySelectRuntime() bool {
	setup, _ := readSetup(e.ModFile) // the package load reports a bad go.mod
	return e.Workspace || setup.hasRuntime
}
