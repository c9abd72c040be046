package buildtags

import (
	"fmt"
	"go/build/constraint"
	"go/version"
	"iter"
	"os/exec"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/internal/gomod"
)

// maxFreeTags bounds a search that tries every combination of tags.
const maxFreeTags = 10

// Target is one configuration of the go command.
type Target struct {
	goos, goarch string
	tags         []string // those of -tags, and cgo
	toolchain    []string // those that no flag changes, such as gc and go1.26
}

// Current asks the go command in dir for its target, given the flags that select files.
func Current(dir string, flags []string) (Target, error) {
	const format = `{{with context}}{{.GOOS}};{{.GOARCH}};{{join .BuildTags " "}}{{if .CgoEnabled}} cgo{{end}};` +
		`{{.Compiler}} {{join .ReleaseTags " "}} {{join .ToolTags " "}}{{end}}`
	command := exec.Command("go", slices.Concat([]string{"list", "-f", format}, flags, []string{"unsafe"})...)
	command.Dir = dir
	command.Env = append(command.Environ(), gomod.NoGOFLAGS)
	out, err := command.Output()
	if err != nil {
		return Target{}, err
	}
	parts := strings.Split(string(out), ";")
	if len(parts) != 4 {
		return Target{}, fmt.Errorf("go list printed %q", out)
	}
	return Target{
		goos:      parts[0],
		goarch:    parts[1],
		tags:      strings.Fields(parts[2]),
		toolchain: strings.Fields(parts[3]),
	}, nil
}

// Env returns the variables that, with Flag, select t.
func (t Target) Env() []string {
	cgo := "0"
	if t.has("cgo") {
		cgo = "1"
	}
	return []string{"GOOS=" + t.goos, "GOARCH=" + t.goarch, "CGO_ENABLED=" + cgo}
}

// Flag returns the go command's -tags flag.
func (t Target) Flag() string {
	return "-tags=" + strings.Join(without(t.tags, "cgo"), ",") // CGO_ENABLED sets that one
}

func (t Target) String() string { return strings.Join(append(t.Env(), t.Flag()), " ") }

// Satisfies reports whether t takes in a file with this constraint.
func (t Target) Satisfies(expr constraint.Expr) bool { return expr == nil || expr.Eval(t.has) }

// has reports whether a build tag holds for t.
func (t Target) has(tag string) bool {
	if tag == t.goos || tag == t.goarch {
		return true
	}
	if slices.Contains(t.tags, tag) || slices.Contains(t.toolchain, tag) {
		return true
	}
	return slices.ContainsFunc(systems, func(s system) bool { return s.name == t.goos && slices.Contains(s.also, tag) })
}

// isToolchainTag reports whether the compiler and its release decide tag, so that no flag can.
func (t Target) isToolchainTag(tag string) bool {
	isCompiler := tag == "gc" || tag == "gccgo"
	return isCompiler || version.IsValid(tag) || slices.Contains(t.toolchain, tag)
}

// Nearest returns a target that satisfies expr, on t's own platform if it can.
func (t Target) Nearest(expr constraint.Expr) (nearest Target, ok bool) {
	free := slices.DeleteFunc(tagsIn(expr), func(tag string) bool {
		return isPlatform(tag) || t.isToolchainTag(tag)
	})
	for target := range t.variations(free[:min(len(free), maxFreeTags)]) {
		if target.Satisfies(expr) {
			return target, true
		}
	}
	return t, false
}

// variations yields t with each combination of the free tags toggled, on its own platform if it
// has one and then on every port.
func (t Target) variations(free []string) iter.Seq[Target] {
	type port struct{ goos, goarch string }
	var ports []port
	if t.goos != "" {
		ports = append(ports, port{t.goos, t.goarch})
	}
	for _, s := range systems {
		for _, arch := range s.arches {
			ports = append(ports, port{s.name, arch})
		}
	}
	return func(yield func(Target) bool) {
		for _, p := range ports {
			for mask := range 1 << len(free) {
				variation := Target{goos: p.goos, goarch: p.goarch, tags: toggle(t.tags, free, mask), toolchain: t.toolchain}
				if !yield(variation) {
					return
				}
			}
		}
	}
}

// toggle returns a copy of tags in which free[i] is added or removed if bit i of mask is set.
func toggle(tags, free []string, mask int) []string {
	tags = slices.Clone(tags)
	for i, tag := range free {
		if mask&(1<<i) == 0 {
			continue
		}
		if slices.Contains(tags, tag) {
			tags = without(tags, tag)
		} else {
			tags = append(tags, tag)
		}
	}
	return tags
}

// without returns a copy of tags that lacks one tag.
func without(tags []string, tag string) []string {
	return slices.DeleteFunc(slices.Clone(tags), func(other string) bool { return other == tag })
}
