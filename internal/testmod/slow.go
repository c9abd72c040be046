package testmod

import (
	"os"
	"testing"
)

const slowVar = "POOLGEN_SLOW"

// Slow reports whether the slow tests are to run too, as they do in CI.
func Slow() bool { return os.Getenv(slowVar) != "" }

// SkipUnlessSlow skips a test that takes long for the given reason.
func SkipUnlessSlow(t testing.TB, reason string) {
	t.Helper()
	if !Slow() {
		t.Skipf("%s; set %s=1", reason, slowVar)
	}
}
