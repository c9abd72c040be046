//go:build withpools

package main

import (
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

// Events merge, so all the work is done if a run of each key starts after that key's last event.
func TestEveryKeyIsReconciledAfterItsLastEvent(t *testing.T) {
	t.Cleanup(func() { reconcileLoad = nil })
	for name, start := range map[string]starter{"poolgen": startMerging, "client-go": startWorkqueue, "controller-runtime": startPriorityQueue} {
		t.Run(name, func(t *testing.T) {
			var events [manyKeys]atomic.Int64
			var seen [manyKeys]int64 // the race detector reports two runs of one key at once
			reconcileLoad = &load{then: func(key int64) {
				seen[key] = events[key].Load()
				runtime.Gosched() // so that events arrive while their key runs
			}}
			p, err := start(8, slots)
			if errors.Is(err, errNotInThisBuild) {
				t.Skip("needs -tags controllerruntime")
			}
			if err != nil {
				t.Fatal(err)
			}
			for id := range int64(5 * manyKeys) {
				for range 2 {
					events[id%manyKeys].Add(1)
					if err := p.produce(span{id, id + 1, nil}); err != nil {
						t.Fatal(err)
					}
				}
			}
			if err := p.finish(); err != nil {
				t.Fatal(err)
			}
			for key, got := range seen {
				if want := events[key].Load(); got != want {
					t.Fatalf("the last run of key %d saw %d of %d events", key, got, want)
				}
			}
		})
	}
}
