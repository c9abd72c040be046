package main

import (
	"runtime/debug"
	"slices"
	"strings"
)

// timedLockTag is the build tag with which the launcher has the pools' locks timed.
const timedLockTag = "timedlock"

// builtWith reports whether this program was built with the tag.
func builtWith(tag string) bool {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return false
	}
	return slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-tags" && slices.Contains(strings.Split(s.Value, ","), tag)
	})
}
