// Package runtimeversion knows which version of runtime/poolimpl the generator's output needs.
package runtimeversion

import (
	"strconv"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// Needed is the number in the name of poolimpl's version constant.
const Needed = 4

// This stops compiling when the constant is renamed, as a reminder to change Needed with it.
const _ = poolimpl.Version4

const prefix = "Version"

// Constant returns the name of the constant that generated code refers to.
func Constant() string { return prefix + strconv.Itoa(Needed) }
