//go:build withpools

package contract

import (
	"fmt"
	"runtime"
	"testing"
	"time"
)

// nextSeed lets a test that runs again, as under -cpu, go on to new seeds.
var nextSeed = map[string]uint64{}

// eachSeed runs a round for each of a few seeds, or for as many as -soak allows. A
// round returns its number of tasks.
func eachSeed(t *testing.T, few int, round func(t *testing.T, seed uint64) int) {
	rounds, tasks := 0, 0
	for start := time.Now(); (rounds < few || time.Since(start) < *soak) && !t.Failed(); rounds++ {
		seed := *firstSeed + nextSeed[t.Name()]
		nextSeed[t.Name()]++
		if tasks += round(t, seed); t.Failed() {
			t.Logf("to repeat the choices, though not the schedule, use -seed %d", seed)
		}
	}
	note("%s: %d tasks in %d rounds on %d processors", t.Name(), tasks, rounds, runtime.GOMAXPROCS(0))
}

// note prints a total, which t.Log would bury among the subtests.
func note(format string, args ...any) { fmt.Printf(format+"\n", args...) }
