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

func readManual(t *testing.T) string {
	page, err := os.ReadFile("../../docs/prometheus.md")
	check(t, err)
	return string(page)
}

// The rule tests make up their series, and so would pass with a name that no pool reports.
func TestManualNamesReportedMetrics(t *testing.T) {
	reported := make(map[string]bool)
	for line := range serve(t, fixed{"P", pools.Stats{Timings: new(pools.Timings)}})() {
		name, _, _ := strings.Cut(line, "{")
		reported[name] = true
	}
	for _, name := range regexp.MustCompile(`poolgen_\w+`).FindAllString(readManual(t), -1) {
		if !reported[name] {
			t.Errorf("the manual names %s, which is not reported", name)
		}
	}
}

func TestManualsAlerts(t *testing.T) {
	required := os.Getenv("POOLGEN_PROMTOOL")
	promtool, err := exec.LookPath(cmp.Or(required, "promtool"))
	if err != nil && required == "" {
		t.Skip("needs promtool, on the PATH or at POOLGEN_PROMTOOL")
	}
	check(t, err)

	blocks := regexp.MustCompile("(?ms)^```yml\n(groups:.*?)^```$").FindAllStringSubmatch(readManual(t), -1)
	if len(blocks) != 1 {
		t.Fatalf("the manual has %d blocks of rules, want 1", len(blocks))
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	rules := filepath.Join(dir, "alerts.yml")
	check(t, os.WriteFile(rules, []byte(blocks[0][1]), 0o666))
	for verb, file := range map[string]string{"check": rules, "test": filepath.Join(dir, "alerts_test.yml")} {
		if out, err := exec.CommandContext(t.Context(), promtool, verb, "rules", file).CombinedOutput(); err != nil {
			t.Errorf("promtool %s rules: %v\n%s", verb, err, out)
		}
	}
}
