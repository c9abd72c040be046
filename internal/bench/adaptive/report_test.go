//go:build withpools

package adaptive

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/poolgen/poolgen/internal/bench/manual"
)

// A report is all that was measured.
type report struct {
	rows    []row
	plotted []moment
}

// A row has each contender's figures, by seed.
type row struct {
	name              string
	poolgen, failsafe []figures
}

// table has columns for failsafe-go only if that was measured.
func (r report) table() string {
	first := r.rows[0]
	heading := []string{
		fmt.Sprintf("the backend; worst (median) of %d seeds", len(first.poolgen)),
		"poolgen: successes", "run time", "refused",
	}
	if first.failsafe != nil {
		heading = append(heading, "failsafe-go: successes", "run time", "refused")
	}
	table := line(heading) + "|---|" + strings.Repeat("--:|", len(heading)-1) + "\n"
	for _, row := range r.rows {
		cells := append([]string{row.name}, summarize(row.poolgen)...)
		if row.failsafe != nil {
			cells = append(cells, summarize(row.failsafe)...)
		}
		table += line(cells)
	}
	return table
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// summarize returns three cells. The last is empty if no call was refused.
func summarize(bySeed []figures) []string {
	var successes, runTimes, refused []float64
	for _, f := range bySeed {
		successes = append(successes, 100*f.successes)
		runTimes = append(runTimes, f.runTime)
		refused = append(refused, 100*f.refused)
	}
	cells := []string{
		fmt.Sprintf("%.0f%% (%.0f%%)", slices.Min(successes), median(successes)),
		fmt.Sprintf("%.2f× (%.2f×)", slices.Max(runTimes), median(runTimes)),
		"",
	}
	if slices.Max(refused) > 0 {
		cells[2] = fmt.Sprintf("%.1f%% (%.1f%%)", slices.Max(refused), median(refused))
	}
	return cells
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// publish puts the table between its markers in the page, and redraws the plot.
func (r report) publish(docs string) error {
	if err := manual.Replace(filepath.Join(docs, "performance.md"), "adaptive", r.table()); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(docs, "adaptive.svg"), []byte(plot(r.plotted)), 0o666)
}

func TestPublish(t *testing.T) {
	r := report{
		rows: []row{{
			name:     "slow",
			poolgen:  []figures{{0.9, 1.2, 0}, {0.98, 1, 0}},
			failsafe: []figures{{0.7, 1, 0.1}, {0.5, 2, 0.3}},
		}},
		plotted: []moment{{30, 8}, {15, 41}},
	}
	docs := t.TempDir()
	page := filepath.Join(docs, "performance.md")
	if err := os.WriteFile(page, []byte("above\n<!-- adaptive -->\nold\n<!-- /adaptive -->\nbelow\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := r.publish(docs); err != nil {
		t.Fatal(err)
	}
	const want = `above
<!-- adaptive -->
| the backend; worst (median) of 2 seeds | poolgen: successes | run time | refused | failsafe-go: successes | run time | refused |
|---|--:|--:|--:|--:|--:|--:|
| slow | 90% (94%) | 1.20× (1.10×) |  | 50% (60%) | 2.00× (1.50×) | 30.0% (20.0%) |
<!-- /adaptive -->
below
`
	if got, _ := os.ReadFile(page); string(got) != want {
		t.Errorf("the page is\n%s\nwant\n%s", got, want)
	}
	var drawn struct {
		Texts []string `xml:"text"`
	}
	svg, _ := os.ReadFile(filepath.Join(docs, "adaptive.svg"))
	if err := xml.Unmarshal(svg, &drawn); err != nil || !slices.Contains(drawn.Texts, "50") {
		t.Errorf("the plot says %q, with the error %v, want an axis up to 50", drawn.Texts, err)
	}
}
