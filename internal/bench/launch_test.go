//go:build !withpools

package main

import (
	"os"
	"testing"

	"github.com/poolgen/poolgen/internal/withpools"
)

// The tests always time the lock, so that one build serves them all.
func TestMain(*testing.M) {
	tests := withpools.Tests{SpecDirs: []string{"."}, Files: timedLockOverlay()}
	withpools.Exit(tests.Run(os.Args[1:]))
}
