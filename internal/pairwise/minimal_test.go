package pairwise

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

const (
	minimalSpec = `pools:
  Work:
    task: Job
    result: int
    handler: handle
    queue: {kind: array, capacity: %d}
`
	minimalCode = `package pool

import "context"

type Job struct{ ID int }

func handle(ctx context.Context, job Job) (int, error) { return job.ID, ctx.Err() }
`
)

// traces match the words of each feature that the minimal pool lacks, in lower case.
var traces = map[string]string{
	"hooks":             `\bhook`,
	"keyed queue":       `\bkey(s|ed)?\b|\blanes?\b`,
	"priority queue":    `priorit|\bheap|\brank`,
	"linked queue":      `\blinked|\bchunk`,
	"synchronous queue": `synchronous`,
	// The pool's own run state is not meant.
	"worker state":   `worker('s)? state|\b(its|own) state|\bw state|workers (start|stop)`,
	"lock_os_thread": `thread`,
	"caller-runs":    `caller runs|in the caller`,
	"discarding":     `discard|evict`,
	"custom policy":  `custom`,
	"panic: crash":   `crash`,
	"scheduling":     `schedul|periodic|\bdelay`,
	"fork/join":      `\bfork|\bsteal|\bscope|\bdeque\b`,
	"timings":        `timing|histogram`,
	"flow control":   `\bflow|\bsubmission`,
	"retry":          `\bretr(y|ie)|back(s|ing)? ?off|\battempts\b`,
	"rates":          `\brates?\b|\btokens?\b|\bbucket`,
	"coalescing":     `coalesc|\bmerg`,
	"breakers":       `breaker|\bprobe|cooldown`,
	"shedding":       `max wait|err expired`,
	"adaptive size":  `\badapt|throttl`,
	// The core workers' timeout is not meant.
	"timeouts": `(pool|with) timeout|time out|with deadline|deadline exceeded`,
	// ExecuteBatch is not meant.
	"batches": `\bbatches|batch (size|wait|errors)`,
	"weight":  `weigh|heavy`,
	"pause":   `\bpaus|\bresum`,
}

func TestMinimalPool(t *testing.T) {
	t.Parallel()
	mod, err := testmod.New(t.TempDir())
	check(t, err)
	for dir, capacity := range map[string]int{"small": 64, "large": 100_000} {
		check(t, mod.WriteFile(dir+"/poolgen.yaml", fmt.Sprintf(minimalSpec, capacity)))
		check(t, mod.WriteFile(dir+"/user.go", minimalCode))
	}
	check(t, mod.Generate("./..."))
	linesIn := func(dir string) []string {
		return strings.Split(strings.TrimSuffix(generated(t, mod, dir), "\n"), "\n")
	}
	small, large := linesIn("small"), linesIn("large")

	t.Run("is short", func(t *testing.T) {
		const limit = 700
		t.Logf("%d lines", len(small))
		if len(small) > limit {
			t.Errorf("want at most %d lines", limit)
		}
	})
	t.Run("says nothing of features that it lacks", func(t *testing.T) {
		for feature, pattern := range traces {
			trace := regexp.MustCompile(pattern)
			for i, line := range small {
				if trace.MatchString(words(line)) {
					t.Errorf("line %d speaks of %s: %s", i+1, feature, line)
				}
			}
		}
	})
	t.Run("changes little with its capacity", func(t *testing.T) {
		if len(small) != len(large) {
			t.Fatalf("%d lines became %d", len(small), len(large))
		}
		var changes []string
		for i := range small {
			if small[i] != large[i] {
				changes = append(changes, fmt.Sprintf("-%s\n+%s", small[i], large[i]))
			}
		}
		if len(changes) == 0 || len(changes) > 3 {
			t.Errorf("%d lines changed, want 1 to 3:\n%s", len(changes), strings.Join(changes, "\n"))
		}
	})
}

func TestLargerPoolsAreShort(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		keys, code string
		limit      int
	}{
		"forkjoin": {"kind: forkjoin, task: Job, result: int, handler: split", "func split(*WorkScope, Job) (int, error) { return 0, nil }", 1150},
		"flow":     {"task: Job, result: int, handler: handle, queue: {kind: keyed, by: Job.ID}, per_key: {concurrency: 2, rate: 5/s}, retry: 5", "", 800},
	} {
		t.Run(name, func(t *testing.T) {
			mod, err := testmod.New(t.TempDir())
			check(t, err)
			check(t, mod.WriteFile(name+"/poolgen.yaml", "pools:\n  Work: {"+c.keys+"}\n"))
			check(t, mod.WriteFile(name+"/user.go", minimalCode+c.code+"\n"))
			check(t, mod.Generate("./..."))
			lines := strings.Count(generated(t, mod, name), "\n")
			if t.Logf("%d lines", lines); lines > c.limit {
				t.Errorf("want at most %d lines", c.limit)
			}
		})
	}
}

var (
	hump      = regexp.MustCompile(`([a-z])([A-Z])`)
	separator = regexp.MustCompile(`[-_.]`)
)

// words makes CallerRuns, caller-runs and caller_runs read alike.
func words(line string) string {
	return strings.ToLower(separator.ReplaceAllString(hump.ReplaceAllString(line, "$1 $2"), " "))
}
