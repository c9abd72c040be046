//go:build withpools

package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPublishReplacesOnlyItsOwnTable(t *testing.T) {
	r := result{
		workload{name: "tiny", unit: "ns", cells: sixCells(1)[:2], contenders: []contender{{name: "ours"}, {name: "R&D"}}},
		5, [][]samples{{{900, 9, 10, 11, 8}, {50, 30}}, {{20}, {640, 640}}},
	}
	docs := t.TempDir()
	page := filepath.Join(docs, "performance.md")
	if err := os.WriteFile(page, []byte("above\n<!-- tiny -->\nold\n<!-- /tiny -->\nbelow\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := publish(docs, r); err != nil {
		t.Fatal(err)
	}
	const want = `above
<!-- tiny -->
| ns, 5 rounds | P1 W2 | P4 W2 |
|---|--:|--:|
| ours | 10.0 ±10% | 40.0 ±12% |
| R&D | 20.0 ±0% **2.00×** | 640 ±0% **16.0×** |
<!-- /tiny -->
below
`
	if got, _ := os.ReadFile(page); string(got) != want {
		t.Errorf("the page is\n%s\nwant\n%s", got, want)
	}
	var chart struct {
		Texts []string `xml:"text"`
	}
	svg, _ := os.ReadFile(filepath.Join(docs, "performance.svg"))
	if err := xml.Unmarshal(svg, &chart); err != nil || !strings.Contains(strings.Join(chart.Texts, " "), "ours 10 R&D 20") {
		t.Errorf("the chart says %q, with the error %v", chart.Texts, err)
	}
	if r.name = "other"; publish(docs, r) == nil {
		t.Error("a table without markers is dropped silently")
	}
}

func TestThePageHasAPlaceForEveryWorkload(t *testing.T) {
	page, err := os.ReadFile("../../docs/performance.md")
	for _, w := range workloads {
		if !strings.Contains(string(page), "<!-- /"+w.name+" -->") {
			t.Errorf("no markers for %s: %v", w.name, err)
		}
	}
}

func TestTheCeilingsFollowFromTheTimeUnderTheLock(t *testing.T) {
	r := result{lockTime, 1, [][]samples{{{250}}}}
	r.contenders = r.contenders[:1]
	if want := "| array | 250 ±0% | *4.0* | *4.0* | *16.0* |\n"; !strings.HasSuffix(r.table(), want) {
		t.Errorf("the table is\n%s\nwant it to end in\n%s", r.table(), want)
	}
}
