package script

import (
	"fmt"
	"strconv"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Observable is what every generated pool has, whatever its types.
type Observable interface {
	State() pools.State
	Stats() pools.Stats
}

// Watch adds the pool's Stats to every step, and fails the scenario unless the pool ends terminated.
func (s *Script) Watch(pool Observable) {
	s.pool = pool
	s.writeStats()
	s.t.Cleanup(func() {
		if state := pool.State(); state != pools.Terminated {
			s.t.Errorf("the pool ends in state %v", state)
		}
	})
}

func (s *Script) writeStats() {
	stats := s.pool.Stats()
	if state := s.pool.State(); state != stats.State {
		s.t.Errorf("State is %v, but Stats has %v", state, stats.State)
	}
	if stats.Accepted != uint64(stats.Active+stats.Queued)+stats.Completed+stats.Dropped {
		s.t.Errorf("Accepted does not balance: %+v", stats)
	}

	if sizes := fmt.Sprintf("core=%d max=%s capacity=%s", stats.Core, limit(stats.Max), limit(stats.QueueCapacity)); sizes != s.sizes {
		s.sizes = sizes
		fmt.Fprintf(s.out, "    | %s\n", sizes)
	}
	fmt.Fprintf(s.out, "    | %v%s\n", stats.State,
		count("workers", stats.Workers)+count("largest", stats.LargestWorkers)+
			count("active", stats.Active)+count("queued", stats.Queued)+count("blocked", stats.Blocked)+
			count("accepted", stats.Accepted)+count("completed", stats.Completed)+count("failed", stats.Failed)+
			count("dropped", stats.Dropped)+count("rejected", stats.Rejected)+count("callerRuns", stats.CallerRuns)+describeFlow(stats))
}

func describeFlow(stats pools.Stats) string {
	text := count("backingOff", stats.BackingOff) + count("weight", stats.Weight) + count("retried", stats.Retried) +
		count("coalesced", stats.Coalesced) + count("batches", stats.Batches)
	if stats.Paused {
		text += " paused"
	}
	return text
}

// limit keeps a transcript the same on 32 and 64 bits.
func limit(n int) string {
	if n == pools.Unbounded {
		return "unbounded"
	}
	return strconv.Itoa(n)
}

func count[N int | int64 | uint64](name string, n N) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" %s=%d", name, n)
}
