package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/gen/internal/runtimecopy"
	"github.com/poolgen/poolgen/gen/internal/runtimeversion"
	"github.com/poolgen/poolgen/internal/gomod"
	"github.com/poolgen/poolgen/spec"
)

// sharedRuntime is the package with the version type, for pools that have no copy of it.
const sharedRuntime = runtimecopy.Original + "/poolimpl"

func usesSharedRuntime(file *spec.File) bool { return !file.Runtime.IsSet() }

func (m *module) needsSharedRuntime() bool {
	return slices.ContainsFunc(m.folders, func(f *folder) bool { return slices.ContainsFunc(f.specs, usesSharedRuntime) })
}

// checkRuntimeVersion says why pools would not compile against the runtime that the module
// selects. One that is not there yet passes: `go mod tidy` or `go mod vendor` fetches it only
// once a pool imports it.
func (m *module) checkRuntimeVersion(prog *program) error {
	meta := m.byDir[m.probeDir()].Imports[sharedRuntime]
	if meta == nil || meta.Module == nil || len(meta.GoFiles) == 0 {
		return nil
	}
	u := prog.unit(meta)
	prog.parse(u)
	found := runtimeversion.Declared(maps.Keys(u.decls))
	if found == runtimeversion.Needed {
		return nil
	}
	own, _ := gomod.OwnVersion()
	return fmt.Errorf("this poolgen (%s) writes pools for runtime version %d, but the module selects runtime version %d (%s); "+
		"%s, or generate with the runtime's own poolgen, as in `%s`",
		own, runtimeversion.Needed, found, originOf(meta.Module), howToMatchGenerator(meta.Module), commandOf(meta.Module))
}

// isVendored reports whether the go command reads mod from a vendor folder, where it has no root of its own.
func isVendored(mod *packages.Module) bool { return mod.Dir == "" }

// isRelease reports whether mod is what its version says, and not other source in its place.
func isRelease(mod *packages.Module) bool { return !mod.Main && mod.Replace == nil }

// originOf says where the go command found the runtime's module.
func originOf(mod *packages.Module) string {
	if mod.Main {
		return "the workspace's " + mod.Dir
	}
	origin := mod.Version
	if mod.Replace != nil {
		origin += ", replaced by " + strings.TrimSpace(mod.Replace.Path+" "+mod.Replace.Version)
	}
	if isVendored(mod) {
		origin += ", vendored"
	}
	return origin
}

// howToMatchGenerator says how to make the module select this poolgen's runtime in place of mod.
func howToMatchGenerator(mod *packages.Module) string {
	var step string
	switch own, released := gomod.OwnVersion(); {
	case !isRelease(mod):
		step = "bring that source to this poolgen's version"
	case released:
		step = fmt.Sprintf("run `go get %s@%s`", mod.Path, own)
	default:
		step = "add a replace that points at this poolgen's checkout"
	}
	if isVendored(mod) {
		step += " and run `go mod vendor`"
	}
	return step
}

// commandOf returns the command that runs the generator in mod.
func commandOf(mod *packages.Module) string {
	if isRelease(mod) {
		return "go run " + gomod.Tool + "@" + mod.Version
	}
	return "go run " + gomod.Tool
}
