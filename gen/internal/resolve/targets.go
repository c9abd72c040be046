package resolve

import (
	"maps"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/gen/internal/buildtags"
	"github.com/poolgen/poolgen/spec"
)

// outcome is what became of one spec.
type outcome struct {
	pkg   *Package // nil if it could not be loaded
	diags spec.Diagnostics
}

// resolve resolves each of the module's specs for a target that satisfies its `build` key. That
// is the current target where possible.
func (m *module) resolve(files overlay) map[*spec.File]*outcome {
	// Asking for the current target runs the go command, and most specs have no `build` key.
	current := sync.OnceValues(func() (buildtags.Target, error) {
		return buildtags.Current(m.root, m.env.ListFlags(m.tags))
	})
	var forCurrent []*spec.File
	forOther := make(map[string][]*spec.File) // by the target's name
	targets := make(map[string]*buildtags.Target)
	for _, f := range m.folders {
		for _, file := range f.specs {
			target := otherTarget(file, current)
			if target == nil {
				forCurrent = append(forCurrent, file)
				continue
			}
			name := target.String()
			targets[name] = target
			forOther[name] = append(forOther[name], file)
		}
	}

	outcomes := make(map[*spec.File]*outcome)
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		maps.Copy(outcomes, m.resolveFor(targets[name], forOther[name], files))
		// Many targets may satisfy a constraint, and the one chosen may lack what the current
		// one has. So a spec that has failed gets a second try with the current one.
		for _, file := range forOther[name] {
			if outcomes[file].diags.HasErrors() {
				forCurrent = append(forCurrent, file)
			}
		}
	}
	if len(forCurrent) == 0 {
		return outcomes
	}
	for file, o := range m.resolveFor(nil, forCurrent, files) {
		// If the second try fails too, the errors of the first are reported.
		succeeded := o.pkg != nil && !o.diags.HasErrors()
		if outcomes[file] == nil || succeeded {
			outcomes[file] = o
		}
	}
	return outcomes
}

// otherTarget returns a target that satisfies the spec's build, or nil if the current one must do.
func otherTarget(file *spec.File, current func() (buildtags.Target, error)) *buildtags.Target {
	build := buildtags.Parse(file.Build.Value)
	if build == nil {
		return nil
	}
	target, err := current()
	if err != nil {
		return nil // loading the module will report the error
	}
	if target.Satisfies(build) {
		return nil
	}
	if nearest, ok := target.Nearest(build); ok {
		return &nearest
	}
	return nil
}

// resolveFor resolves some of the module's specs with one load. target is nil for the current one.
func (m *module) resolveFor(target *buildtags.Target, specs []*spec.File, files overlay) map[*spec.File]*outcome {
	outcomes := make(map[*spec.File]*outcome)
	for _, file := range specs {
		outcomes[file] = new(outcome)
	}
	if err := m.load(files, target); err != nil {
		for _, file := range specs {
			outcomes[file].diags.Errorf(startOf(specs[0]), "cannot load the module: %s", oneLine(err.Error()))
		}
		return outcomes
	}
	// A package is type-checked once, so every spec must say what it needs
	// of it before the first is resolved.
	prog := newProgram(files)
	var scopes []*scope
	for _, f := range m.folders {
		meta, err := m.packageIn(f)
		for _, file := range f.specs {
			switch o := outcomes[file]; {
			case o == nil:
				// This spec is resolved for another target.
			case err != nil:
				o.diags.Errorf(startOf(f.specs[0]), "cannot load the package: %s", oneLine(err.Error()))
			default:
				scopes = append(scopes, newScope(file, f, m, prog, prog.unit(meta), &o.diags))
			}
		}
	}
	for _, s := range scopes {
		outcomes[s.file].pkg = s.resolve()
		if s.metUnnameableType {
			outcomes[s.file] = m.resolveWithAliases(s, files)
		}
	}
	if first := slices.IndexFunc(specs, usesSharedRuntime); first >= 0 {
		if err := m.checkRuntimeVersion(prog); err != nil {
			outcomes[specs[first]].diags.Errorf(startOf(specs[first]), "%v", err)
		}
	}
	return outcomes
}

// resolveWithAliases resolves the spec of first again, for a type that it could not name. Checking
// aliases can draw in many more packages, so the other specs do without.
func (m *module) resolveWithAliases(first *scope, files overlay) *outcome {
	o := new(outcome)
	prog := newProgram(files)
	s := newScope(first.file, first.folder, m, prog, prog.unit(first.unit.meta), &o.diags)
	s.needAliases()
	o.pkg = s.resolve()
	return o
}
