//go:build withpools

package poolprom_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

const (
	manual = "../../docs/metrics.md"
	alerts = "alerts.yml"
)

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	check(t, err)
	return string(text)
}

// The rule tests make up their series, and so would pass with a name that no pool reports.
func TestQueriesNameReportedMetrics(t *testing.T) {
	reported := make(map[string]bool)
	for line := range serve(t, fixed{"P", pools.Stats{Timings: new(pools.Timings)}})() {
		name, _, _ := strings.Cut(line, "{")
		reported[name] = true
	}
	for _, file := range []string{manual, alerts, "doc.go"} {
		for _, name := range regexp.MustCompile(`poolgen_\w+`).FindAllString(readFile(t, file), -1) {
			if !reported[name] {
				t.Errorf("%s names %s, which is not reported", file, name)
			}
		}
	}
}

func TestManualListsEveryAlert(t *testing.T) {
	page := readFile(t, manual)
	for _, match := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(readFile(t, alerts), -1) {
		if !strings.Contains(page, "`"+match[1]+"`") {
			t.Errorf("the manual lacks %s", match[1])
		}
	}
}

func TestAlerts(t *testing.T) {
	required := os.Getenv("POOLGEN_PROMTOOL")
	promtool, err := exec.LookPath(cmp.Or(required, "promtool"))
	if err != nil && required == "" {
		t.Skip("needs promtool, on the PATH or at POOLGEN_PROMTOOL")
	}
	check(t, err)

	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	rules := filepath.Join(dir, alerts)
	check(t, os.WriteFile(rules, []byte(readFile(t, alerts)), 0o666))
	for verb, file := range map[string]string{"check": rules, "test": filepath.Join(dir, "alerts_test.yml")} {
		if out, err := exec.CommandContext(t.Context(), promtool, verb, "rules", file).CombinedOutput(); err != nil {
			t.Errorf("promtool %s rules: %v\n%s", verb, err, out)
		}
	}
}
