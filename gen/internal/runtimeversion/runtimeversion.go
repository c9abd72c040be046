package runtimeversion

import (
	"iter"
	"strconv"
	"strings"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Needed is the number in the name of poolimpl's version type.
const Needed = 4

// This stops compiling when the type is renamed, as a reminder to change Needed with it.
type _ poolimpl.Version4

const prefix = "Version"

// TypeName returns the name of the type that generated code refers to.
func TypeName() string { return prefix + strconv.Itoa(Needed) }

// Declared returns the version of a poolimpl with these package-level names, or 0 if it has none.
func Declared(names iter.Seq[string]) int {
	var version int
	for name := range names {
		digits, hasPrefix := strings.CutPrefix(name, prefix)
		if number, err := strconv.Atoi(digits); hasPrefix && err == nil {
			version = max(version, number)
		}
	}
	return version
}
