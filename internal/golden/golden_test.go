package golden

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/testmod"
)

// scratch holds the downstream modules, which outlive any one test.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "poolgen-golden-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
	if err := os.RemoveAll(scratch); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

// wholeSources names, by case, the pools whose text is recorded. One for each engine shows a
// change of the templates in review, and more would only repeat it. Fork/join has two among the examples.
var wholeSources = map[string]string{
	"block":          "work_pool.gen.go",
	"keyed_state":    "work_pool.gen.go",
	"priority_hooks": "work_pool.gen.go",
	"scheduled":      "default_pool.gen.go",
	"crawler":        "fetch_pool.gen.go",
}

// casesWithSettings names the cases for which each pool's defaults and doc comment are recorded.
// That is most of what a flow key changes in the source.
var casesWithSettings = []string{"protection", "protection_keys"}

var settings = regexp.MustCompile(`(?ms)^// \w+ holds the defaults.*?^type \w+Pool struct`)

// settingsOf returns the defaults and the doc comment of each pool in written.
func settingsOf(written map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(written)) {
		parts = append(parts, settings.FindString(written[name])+"\n")
	}
	return strings.Join(parts, "\n")
}

func TestSource(t *testing.T) {
	suite := must(t, acceptedSuite)
	for name, file := range wholeSources {
		if !slices.ContainsFunc(suite.cases, func(c acceptedCase) bool { return c.name == name && c.written[file] != "" }) {
			t.Errorf("wholeSources lists %s/%s, which was not written", name, file)
		}
	}
	for _, c := range suite.cases {
		t.Run(c.name, func(t *testing.T) {
			if len(c.written) == 0 {
				t.Error("no pool was written")
			}
			c.expect(t, writtenFile, strings.Join(slices.Sorted(maps.Keys(c.written)), "\n")+"\n")
			c.expect(t, stderrFile, c.stderr)

			used := []string{writtenFile, stderrFile}
			if name, ok := wholeSources[c.name]; ok {
				c.expect(t, name, c.written[name])
				used = append(used, name)
			}
			if slices.Contains(casesWithSettings, c.name) {
				c.expect(t, settingsFile, settingsOf(c.written))
				used = append(used, settingsFile)
			}
			if c.hasScenarios() {
				used = append(used, transcriptFile)
			}
			c.expectOnly(t, used)
		})
	}
}

func TestVet(t *testing.T) {
	if err := vetAccepted(); err != nil {
		t.Error(err)
	}
}

func TestVetForOtherPlatforms(t *testing.T) {
	testmod.SkipUnlessSlow(t, "compiles the standard library for each platform")
	suite := must(t, acceptedSuite)
	for _, platform := range []string{"windows/amd64", "darwin/arm64", "linux/386", "js/wasm"} {
		if err := suite.mod.VetFor(platform, "./accepted/..."); err != nil {
			t.Errorf("%s: %v", platform, err)
		}
	}
}

func TestBehaviour(t *testing.T) {
	suite, binary := must(t, acceptedSuite), must(t, scenarioBinary)
	for _, c := range suite.cases {
		if !c.hasScenarios() {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			// A process for each run, since a deadlock in a synctest bubble ends it.
			play := func(processors string) string {
				file := filepath.Join(t.TempDir(), transcriptFile)
				result, err := binary.Run("-test.timeout=1m", "-test.cpu="+processors, "-case="+c.name, "-transcript="+file)
				if err != nil {
					t.Fatal(err)
				}
				if err := result.Err(); err != nil {
					t.Error(err)
				}
				transcript, err := os.ReadFile(file)
				if err != nil {
					t.Fatal(err)
				}
				return string(transcript)
			}
			// On one processor a burst is complete before any worker wakes; on several they race.
			serial, parallel := play("1"), play("4")
			c.expect(t, transcriptFile, serial)
			if parallel != serial {
				t.Errorf("the transcript depends on scheduling:\n%s", difference("one processor", serial, "four", parallel))
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range must(t, refusedCases) {
		t.Run(c.name, func(t *testing.T) {
			if c.exitCode != 2 {
				t.Errorf("exit status %d, want 2", c.exitCode)
			}
			if len(c.changed) > 0 {
				t.Errorf("changed %s, want no file changed", strings.Join(c.changed, ", "))
			}
			if c.stdout != "" || c.stderr == "" {
				t.Errorf("got standard output %q and error %q, want only the latter", c.stdout, c.stderr)
			}
			c.expect(t, stderrFile, c.stderr)
			c.expectOnly(t, []string{stderrFile})
		})
	}
}

func must[T any](t *testing.T, get func() (T, error)) T {
	t.Helper()
	value, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return value
}
