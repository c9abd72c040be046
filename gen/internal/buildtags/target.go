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
	parts := strings.Split(string(out), ";")
	if err != nil {
		return Target{}, err
	} else if len(parts) != 4 {
		return Target{}, fmt.Errorf("go list printed %q", out)
	}
	return Target{parts[0], parts[1], strings.Fields(parts[2]), strings.Fields(parts[3])}, nil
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
	return "-tags=" + strings.Join(slices.DeleteFunc(slices.Clone(t.tags), func(tag string) bool { return tag == "cgo" }), ",")
}

func (t Target) String() string { return strings.Join(append(t.Env(), t.Flag()), " ") }

// Satisfies reports whether t takes in a file with this constraint.
func (t Target) Satisfies(expr constraint.Expr) bool { return expr == nil || expr.Eval(t.has) }

func (t Target) has(tag string) bool {
	return tag == t.goos || tag == t.goarch || slices.Contains(t.tags, tag) || slices.Contains(t.toolchain, tag) ||
		slices.ContainsFunc(systems, func(s system) bool { return s.name == t.goos && slices.Contains(s.also, tag) })
}

// Nearest returns a target that satisfies expr, on t's own platform if it can.
func (t Target) Nearest(expr constraint.Expr) (nearest Target, ok bool) {
	free := slices.DeleteFunc(tagsIn(expr), func(tag string) bool {
		return isPlatform(tag) || version.IsValid(tag) || tag == "gc" || tag == "gccgo" || slices.Contains(t.toolchain, tag)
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
	var ports [][2]string
	if t.goos != "" {
		ports = append(ports, [2]string{t.goos, t.goarch})
	}
	for _, s := range systems {
		for _, arch := range s.arches {
			ports = append(ports, [2]string{s.name, arch})
		}
	}
	return func(yield func(Target) bool) {
		for _, port := range ports {
			for toggled := range 1 << len(free) {
				tags := slices.Clone(t.tags)
				for i, tag := range free {
					if toggled>>i&1 == 0 {
						continue
					}
					if slices.Contains(tags, tag) {
						tags = slices.DeleteFunc(tags, func(other string) bool { return other == tag })
					} else {
						tags = append(tags, tag)
					}
				}
				if !yield(Target{port[0], port[1], tags, t.toolchain}) {
					return
				}
			}
		}
	}
}
