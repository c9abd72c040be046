package main

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// slowPool takes all its time in finish, as a pool with a long queue would.
type slowPool struct {
	drain time.Duration
	err   error
}

func (p slowPool) produce(span) error { return p.err }

func (p slowPool) finish() error {
	time.Sleep(p.drain)
	return nil
}

func TestMeasureInterleavesAndTimesUntilTheFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string
		slow := func(name string, drain time.Duration) contender {
			return contender{name, func(int) (pool, error) {
				order = append(order, name)
				time.Sleep(time.Hour)
				return slowPool{drain: drain}, nil
			}}
		}
		w := workload{tasks: 10, cells: []cell{{4, 2}}, contenders: []contender{slow("a", 100), slow("b", 300)}}
		rows, err := measure(w, 2)
		if err != nil {
			t.Fatal(err)
		}
		if want := []string{"a", "b", "b", "a", "a", "b"}; !slices.Equal(order, want) {
			t.Errorf("ran %v, want %v", order, want)
		}
		if got, want := rows[0].samples, []samples{{10, 10}, {30, 30}}; !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("measured %v, want %v", got, want)
		}
	})
}

// A contender that refuses its tasks would otherwise look fast.
func TestMeasureReportsARefusal(t *testing.T) {
	errFull := errors.New("full")
	refuser := contender{"refuser", func(int) (pool, error) { return slowPool{err: errFull}, nil }}
	_, err := measure(workload{tasks: 10, cells: sixCells, contenders: []contender{refuser}}, 1)
	if !errors.Is(err, errFull) || !strings.Contains(err.Error(), "refuser, P1 W2") {
		t.Errorf("got %v, want the refusal with its contender and cell", err)
	}
}
