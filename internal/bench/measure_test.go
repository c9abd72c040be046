//go:build withpools

package main

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestMeasureInterleavesAndTimesUntilTheFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		slow := func(name string, drain time.Duration) contender {
			return throughput(name, func(int, int) (pool, error) {
				order = append(order, name)
				return pool{func(span) error { return nil }, infallibly(func() { time.Sleep(drain) })}, nil
			})
		}
		r, err := measure(workload{cells: sixCells(10)[:1], contenders: []contender{slow("a", 100), slow("b", 300)}}, 2)
		if want := []string{"a", "b", "b", "a", "a", "b"}; err != nil || !slices.Equal(order, want) {
			t.Fatalf("ran %v with the error %v, want %v", order, err, want)
		}
		if a, b := r.samples[0][0], r.samples[1][0]; !slices.Equal(a, samples{10, 10}) || !slices.Equal(b, samples{30, 30}) {
			t.Errorf("measured %v and %v", a, b)
		}
	})
}

// A contender that refuses its tasks would otherwise look fast.
func TestMeasureReportsARefusal(t *testing.T) {
	errFull := errors.New("full")
	refuser := throughput("refuser", func(int, int) (pool, error) {
		return pool{func(span) error { return errFull }, infallibly(func() {})}, nil
	})
	_, err := measure(workload{cells: sixCells(10), contenders: []contender{refuser}}, 1)
	if !errors.Is(err, errFull) || !strings.Contains(err.Error(), "refuser, P1 W2") {
		t.Errorf("got %v, want the refusal with its contender and cell", err)
	}
}
