package buildtags

import (
	"slices"
	"strings"
)

// system is a GOOS. The standard library keeps its list of them to itself.
type system struct {
	name   string
	also   []string // the other tags that it satisfies
	arches []string // those of its ports
}

// systems has the likeliest first, since a search takes the first that fits.
var systems = []system{
	{"linux", []string{"unix"}, strings.Fields("amd64 arm64 386 arm loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x")},
	{"darwin", []string{"unix"}, strings.Fields("amd64 arm64")},
	{"windows", nil, strings.Fields("amd64 arm64 386")},
	{"freebsd", []string{"unix"}, strings.Fields("amd64 arm64 386 arm riscv64")},
	{"netbsd", []string{"unix"}, strings.Fields("amd64 arm64 386 arm")},
	{"openbsd", []string{"unix"}, strings.Fields("amd64 arm64 386 arm ppc64 riscv64")},
	{"dragonfly", []string{"unix"}, []string{"amd64"}},
	{"solaris", []string{"unix"}, []string{"amd64"}},
	{"illumos", []string{"unix", "solaris"}, []string{"amd64"}},
	{"aix", []string{"unix"}, []string{"ppc64"}},
	{"android", []string{"unix", "linux"}, strings.Fields("amd64 arm64 386 arm")},
	{"ios", []string{"unix", "darwin"}, strings.Fields("amd64 arm64")},
	{"js", nil, []string{"wasm"}},
	{"wasip1", nil, []string{"wasm"}},
	{"plan9", nil, strings.Fields("amd64 386 arm")},
	{"hurd", []string{"unix"}, nil},
	{"nacl", nil, nil},
	{"zos", nil, nil},
}

// unportedArches are those that the go command knows in a file's name, though it has no port for them.
var unportedArches = strings.Fields("amd64p32 armbe arm64be mips64p32 mips64p32le ppc riscv s390 sparc sparc64")

func isSystem(tag string) bool {
	return slices.ContainsFunc(systems, func(s system) bool { return s.name == tag })
}

func isArchitecture(tag string) bool {
	hasPort := func(s system) bool { return slices.Contains(s.arches, tag) }
	return slices.Contains(unportedArches, tag) || slices.ContainsFunc(systems, hasPort)
}

func isPlatform(tag string) bool { return tag == "unix" || isSystem(tag) || isArchitecture(tag) }
