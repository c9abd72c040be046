package testmod

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

const requireRaceVar = "POOLGEN_REQUIRE_RACE"

// Race reports whether inner tests run under the race detector.
// It returns an error if they cannot and POOLGEN_REQUIRE_RACE is 1.
func Race() (bool, error) { return raceOnce() }

var raceOnce = sync.OnceValues(func() (bool, error) { return probeRace(os.Stderr) })

// probeRace tries a build, which covers every reason at once: the platform, cgo and the C compiler.
func probeRace(notices io.Writer) (bool, error) {
	required := os.Getenv(requireRaceVar) == "1"
	probe, err := run("", nil, "go", "build", "-race", "-trimpath", "runtime/race")
	if err != nil {
		return false, err
	}
	if probe.ExitCode == 0 {
		return true, nil
	}
	reason := strings.TrimSpace(probe.Stderr)
	if required {
		return false, fmt.Errorf("%s=1, but the race detector is unavailable: %s", requireRaceVar, reason)
	}
	fmt.Fprintf(notices, "testmod: testing generated code WITHOUT the race detector: %s\n", reason)
	return false, nil
}
