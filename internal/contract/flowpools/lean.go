//go:build withpools

package flowpools

import "sync/atomic"

// Counted is how many tasks the pools whose handlers take no ctx have run.
var Counted atomic.Int64

func count(int) error {
	Counted.Add(1)
	return nil
}

func countAll(tasks []int) { Counted.Add(int64(len(tasks))) }

func weigh(task int) uint64 { return uint64(task) }

func countPair([2]int64) error { return count(0) }

func countPointer(*[64]int) error { return count(0) }
