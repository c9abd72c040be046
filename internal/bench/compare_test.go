//go:build withpools

package main

import (
	"slices"
	"strings"
	"testing"
)

func TestSidesAlternateAndOnlyAClearLossIsMarked(t *testing.T) {
	outputs := map[string][]string{
		"old": {"steady\t100\nnoisy\t100\nclose\t100\n", "steady\t100\nnoisy\t100\nclose\t100\n"},
		"new": {"steady\t110\nnoisy\t88\nclose\t104\n", "steady\t110\nnoisy\t132\nclose\t104\n"},
	}
	var order []string
	pairs, err := alternate(2, func(side string) ([]reading, error) {
		order = append(order, side)
		output := outputs[side][0]
		outputs[side] = outputs[side][1:]
		return parseRaw(output)
	})
	if want := []string{"old", "new", "new", "old"}; err != nil || !slices.Equal(order, want) {
		t.Fatalf("ran %v with the error %v, want %v", order, err, want)
	}
	want := []string{
		"| steady | 100 | 110 | 1.10 | ±0% | **SLOWER** |",
		"| noisy | 100 | 110 | 1.10 | ±10% |  |",
		"| close | 100 | 104 | 1.04 | ±0% |  |",
	}
	if !slices.EqualFunc(pairs, want, func(p pair, line string) bool { return p.String() == line }) {
		t.Errorf("got %v, want %v", pairs, want)
	}
}

func TestSidesMustMeasureTheSameCells(t *testing.T) {
	for name, sample := range map[string]func(string) ([]reading, error){
		"none":      func(string) ([]reading, error) { return nil, nil },
		"different": func(side string) ([]reading, error) { return []reading{{side, 1}}, nil },
	} {
		if pairs, err := alternate(1, sample); err == nil {
			t.Errorf("%s: compared %v", name, pairs)
		}
	}
}

func TestAComparisonRunsOnlyGeneratedPools(t *testing.T) {
	var got []string
	for _, w := range []workload{tiny, timings, depth, fibonacci} {
		for _, who := range w.compared() {
			got = append(got, who.name)
		}
	}
	if want := []string{"poolgen", "without", "`timings: true`", "1 million queued", "poolgen, 2 workers"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRawReadingsSurvivePrinting(t *testing.T) {
	w := workload{cells: sixCells(1)[:1], contenders: []contender{{"ours", func(cell) (float64, error) { return 1.5, nil }}}}
	var out strings.Builder
	if err := printRaw([]workload{w}, &out); err != nil {
		t.Fatal(err)
	}
	if got, err := parseRaw(out.String()); err != nil || !slices.Equal(got, []reading{{"ours; P1 W2", 1.5}}) {
		t.Errorf("%q was read as %v, %v", &out, got, err)
	}
}
