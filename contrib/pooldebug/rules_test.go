package pooldebug

import (
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// step changes a pool's statistics by what happens in one second. Seconds count from 1.
type step func(second int, s *pools.Stats)

// replay returns what a monitor would hold after so many steps of a pool with 4 workers and 1,000 slots.
func replay(seconds int, step step) window {
	stats := pools.Stats{Core: 4, Max: 4, Limit: 4, Workers: 4, QueueCapacity: 1000}
	start := time.Unix(0, 0)
	w := window{firstSample(stats, start)}
	for second := 1; second <= seconds; second++ {
		step(second, &stats)
		stats.Accepted = uint64(stats.Active+stats.Queued) + stats.Completed + stats.Dropped
		w = append(w, w.latest().next(stats, start.Add(time.Duration(second)*time.Second)))
	}
	return w.last(windowSeconds)
}

// steady is a second with these active and queued tasks, in which so many complete.
func steady(active, queued int, completed uint64) step {
	return func(_ int, s *pools.Stats) {
		s.Active, s.Queued = active, queued
		s.Completed += completed
	}
}

// with adds a change to each step.
func (base step) with(change func(*pools.Stats)) step {
	return func(second int, s *pools.Stats) {
		base(second, s)
		change(s)
	}
}

// until goes on with another step after the given second.
func (base step) until(last int, after step) step {
	return func(second int, s *pools.Stats) {
		if second <= last {
			base(second, s)
		} else {
			after(second, s)
		}
	}
}

// rising is a second after which the queue is longer by so many.
func rising(active, by int, completed uint64) step {
	return func(second int, s *pools.Stats) { steady(active, s.Queued+by, completed)(second, s) }
}

func pause(s *pools.Stats)    { s.Paused = true }
func shutDown(s *pools.Stats) { s.State = pools.Shutdown }
func oneBatch(s *pools.Stats) { s.Batches++ }

type ruleCase struct {
	name    string
	seconds int
	step    step
	want    string // a part of the detail or the remedy, or empty if the rule must not fire
}

func checkRule(t *testing.T, check rule, cases []ruleCase) {
	t.Helper()
	for _, c := range cases {
		d := check(replay(c.seconds, c.step))
		switch {
		case c.want == "" && d != nil:
			t.Errorf("%s: got %q, want no diagnosis", c.name, d.Detail)
		case c.want != "" && d == nil:
			t.Errorf("%s: no diagnosis, want %q", c.name, c.want)
		case c.want != "" && !strings.Contains(d.Detail+" "+d.Remedy, c.want):
			t.Errorf("%s: got %q and %q, want %q", c.name, d.Detail, d.Remedy, c.want)
		}
	}
}

func TestStuck(t *testing.T) {
	minutes := &pools.Timings{Run: pools.Histogram{Count: 9, Buckets: []pools.Bucket{{Max: time.Minute}, {Max: 2 * time.Minute, Count: 9}}}}
	slow := steady(4, 9, 0).with(func(s *pools.Stats) { s.Timings = minutes })
	checkRule(t, stuck, []ruleCase{
		{"hung", 31, steady(4, 9, 0), "No run has ended for 30 s, with 4 tasks running and 9 waiting."},
		{"hung for long", 601, steady(4, 9, 0), "for 10 min"},
		{"one key", 31, steady(1, 9, 0), "holding up its key"},
		{"no queue", 31, steady(4, 0, 0).with(func(s *pools.Stats) { s.Rejected++ }), "New tasks are rejected"},
		{"shutting down", 31, steady(1, 0, 0).with(shutDown), "cannot finish shutting down"},
		{"far longer than usual", 300, slow, "No run has ended"},
		{"small batches after large ones", 60, steady(400, 0, 100).with(oneBatch).until(5, steady(8, 300, 0)), "300 waiting"},
		{"not yet", 30, steady(4, 9, 0), ""},
		{"as long as usual", 100, slow, ""},
		{"a long task that holds up none", 600, steady(4, 0, 0), ""},
		{"retries end", 60, steady(4, 9, 0).with(func(s *pools.Stats) { s.Retried++ }), ""},
		{"forks are stolen", 60, steady(1, 9, 0).with(func(s *pools.Stats) { s.Steals++ }), ""},
		{"paused", 60, steady(1, 9, 0).with(pause), ""},
		{"the next batch fills", 60, steady(100, 0, 100).with(oneBatch).until(5, steady(100, 30, 0)), ""},
		{"recovered", 61, steady(4, 9, 0).until(60, steady(4, 9, 1)), ""},
	})
}

func TestLeftPaused(t *testing.T) {
	paused := steady(0, 7, 0).with(pause)
	checkRule(t, leftPaused, []ruleCase{
		{"paused", 16, paused, "paused for at least 15 s, with 7 tasks waiting"},
		{"for an hour", 3601, paused, "at least 60 min"},
		{"briefly", 15, paused, ""},
		{"resumed", 61, paused.until(60, func(_ int, s *pools.Stats) { s.Paused = false }), ""},
		{"now and then", 59, func(second int, s *pools.Stats) { s.Paused = second%10 != 0 }, ""},
	})
}

func TestBreakerOpen(t *testing.T) {
	open := steady(0, 7, 0).with(func(s *pools.Stats) { s.Broken = 2 })
	checkRule(t, breakerOpen, []ruleCase{
		{"open", 1, open, "opened 2 breakers"},
		{"closed again", 11, open.until(10, func(_ int, s *pools.Stats) { s.Broken = 0 }), ""},
	})
}

func TestFailing(t *testing.T) {
	fails := func(n uint64) step { return steady(2, 0, 100).with(func(s *pools.Stats) { s.Failed += n }) }
	eachMinute := step(func(second int, s *pools.Stats) {
		if second%60 == 0 {
			s.Completed++
			s.Failed++
		}
	})
	checkRule(t, failing, []ruleCase{
		{"a third", 60, fails(33), "Of the 1,500 tasks that finished in the last 15 s, 495 failed (33%)."},
		{"a rare task", 200, eachMinute, "The last 3 tasks all failed, the latest 20 s ago."},
		{"everyday errors", 60, fails(9), ""},
		{"a rare task twice", 179, eachMinute, ""},
		{"a rare task that succeeds again", 201, eachMinute.until(200, steady(0, 0, 1)), ""},
		{"long ago", 180 + 300, eachMinute.until(180, steady(0, 0, 0)), ""},
		{"recovered", 75, fails(100).until(60, fails(0)), ""},
	})
}

func TestRetrying(t *testing.T) {
	retries := func(n uint64) step { return steady(2, 0, 100).with(func(s *pools.Stats) { s.Retried += n }) }
	backingOff := func(s *pools.Stats) { s.BackingOff = 50 }
	checkRule(t, retrying, []ruleCase{
		{"half the runs", 60, retries(100), "1,500 failed and had to be retried (50%)"},
		{"long back-offs", 60, steady(0, 50, 0).with(backingOff), "50 tasks wait to be retried"},
		{"everyday retries", 60, retries(10), ""},
		{"a few back-offs in a busy pool", 60, steady(2, 50, 100).with(backingOff), ""},
		{"one unlucky task", 9, func(_ int, s *pools.Stats) { s.Retried++ }, ""},
		{"recovered", 75, retries(100).until(60, retries(0)), ""},
	})
}

func TestShedding(t *testing.T) {
	rejects := steady(4, 1000, 90).with(func(s *pools.Stats) { s.Rejected += 10 })
	drop := func(s *pools.Stats) { s.Dropped += 10 }
	checkRule(t, shedding, []ruleCase{
		{"rejected", 60, rejects, "1,500 tasks came and 150 did not get to run: 150 rejected."},
		{"a fixed size", 60, rejects, "raise the workers"},
		{"adaptive", 60, rejects.with(func(s *pools.Stats) { s.Core, s.Max = 0, 64 }), "a higher max will not help"},
		{"expired", 60, steady(4, 9, 90).with(drop).with(func(s *pools.Stats) { s.Expired += 10 }), "150 expired after max_wait."},
		{"evicted", 60, steady(4, 1000, 90).with(drop), "150 dropped from a full queue."},
		{"cancelled", 60, steady(4, 9, 90).with(drop), ""},
		{"merged in a full queue", 60, steady(4, 1000, 90).with(drop).with(func(s *pools.Stats) { s.Coalesced += 10 }), ""},
		{"one burst", 5, rejects.until(2, steady(2, 0, 90)), ""},
		{"a few ended contexts", 60, steady(2, 0, 1000).with(func(s *pools.Stats) { s.Rejected++ }), ""},
		{"shutting down", 60, rejects.with(shutDown), ""},
		{"recovered", 73, rejects.until(60, steady(2, 0, 90)), ""},
	})
}

func TestGrowing(t *testing.T) {
	checkRule(t, growing, []ruleCase{
		{"falling behind", 30, rising(4, 5, 10), "from 50 to 150 tasks in 20 s, while the pool finishes 10 a second"},
		{"submitters pile up", 30, steady(4, 1000, 10).with(func(s *pools.Stats) { s.Blocked += 5 }), "to 1,150 tasks"},
		{"batches fall behind", 30, rising(10, 5, 10).with(oneBatch), "to 150 tasks"},
		{"not yet", 19, rising(4, 5, 10), ""},
		{"level", 60, steady(4, 500, 10), ""},
		{"one jump", 30, steady(2, 0, 10).until(20, steady(4, 500, 10)), ""},
		{"slight beside the throughput", 30, rising(4, 1, 1000), ""},
		{"within what chance gives", 30, rising(4, 1, 10), ""},
		{"scheduled ahead", 30, rising(0, 5, 1).with(func(s *pools.Stats) { s.Delayed = s.Queued }), ""},
		{"paused", 30, rising(0, 5, 1).with(pause), ""},
		{"stuck", 40, rising(4, 5, 0), ""},
		{"shrinking again", 70, rising(4, 5, 10).until(60, rising(4, -5, 10)), ""},
	})
}

func TestSaturated(t *testing.T) {
	noQueue := steady(4, 0, 10).with(func(s *pools.Stats) { s.QueueCapacity = 0 })
	busyAt := func(limit int) step { return steady(limit, 50, 10).with(func(s *pools.Stats) { s.Limit = limit }) }
	checkRule(t, saturated, []ruleCase{
		{"a backlog", 30, steady(4, 50, 10), "limit for at least 15 s. That is now 4 workers. On average it has 50 tasks waiting, and finishes 10 a second."},
		{"fast but full", 30, steady(4, 1000, 50000), "That is now 4 workers"},
		{"blocked", 30, noQueue.with(func(s *pools.Stats) { s.Blocked = 2 }), "blocks 2 submitters"},
		{"callers run", 30, noQueue.with(func(s *pools.Stats) { s.CallerRuns++ }), "submitters run tasks themselves"},
		{"adaptive", 30, steady(4, 50, 10).with(func(s *pools.Stats) { s.Core, s.Max = 0, 64 }), "a higher max will not help"},
		{"a limit that has moved", 30, busyAt(3).until(25, busyAt(4)), "That is now 4 workers"},
		{"not shedding", 30, steady(4, 50, 10), "or shed load"},
		{"shedding already", 30, steady(4, 50, 10).with(func(s *pools.Stats) { s.Rejected += 10 }), "make the handler faster."},
		{"four batches", 30, steady(400, 500, 100).with(oneBatch), "That is now 4 workers"},
		{"forks of one task", 30, steady(1, 50, 10).with(func(s *pools.Stats) { s.Steals++ }), "That is now 4 workers"},
		{"one batch", 30, steady(100, 500, 100).with(oneBatch), ""},
		{"busy with no backlog", 30, steady(4, 0, 10), ""},
		{"a free worker", 30, steady(3, 50, 10), ""},
		{"stuck", 40, steady(4, 50, 0), ""},
		{"soon to be called stuck", 20, steady(4, 50, 0), ""},
		{"recovered", 33, steady(4, 50, 10).until(30, steady(2, 0, 10)), ""},
	})
}

func TestStayingAtCore(t *testing.T) {
	elastic := func(s *pools.Stats) { s.Max, s.Limit = 16, 16 }
	checkRule(t, stayingAtCore, []ruleCase{
		{"at core", 30, steady(4, 50, 10).with(elastic), "stays at 4 workers though its max is 16"},
		{"no core", 30, steady(1, 50, 10).with(elastic).with(func(s *pools.Stats) { s.Core, s.Workers = 0, 1 }), "stays at 1 worker though"},
		{"core is enough", 30, steady(4, 0, 10).with(elastic), ""},
		{"one size", 30, steady(4, 50, 10), ""},
		{"grown to max", 30, steady(16, 50, 10).with(elastic).with(func(s *pools.Stats) { s.Workers = 16 }), ""},
		{"adaptive", 30, steady(4, 50, 10).with(func(s *pools.Stats) { s.Core, s.Max, s.Limit = 0, 64, 8 }), ""},
	})
}

func TestHeldBack(t *testing.T) {
	checkRule(t, heldBack, []ruleCase{
		{"a rate", 30, steady(1, 50, 5), "free workers and a backlog for at least 15 s. On average it has 50 tasks waiting"},
		{"a slow rate", 50, steady(0, 50, 1).until(1, steady(0, 50, 0)), "finishes 0 a second"},
		{"batches in a full pool", 30, steady(0, 1000, 100).with(oneBatch), "free workers and a backlog"},
		{"a short wait", 30, steady(1, 20, 100), ""},
		{"saturated", 30, steady(4, 50, 5), ""},
		{"at core", 30, steady(4, 50, 5).with(func(s *pools.Stats) { s.Max, s.Limit = 16, 16 }), ""},
		{"paused", 30, steady(0, 50, 1).with(pause), ""},
		{"behind a breaker", 30, steady(0, 50, 1).with(func(s *pools.Stats) { s.Broken = 1 }), ""},
		{"backing off", 30, steady(0, 5, 1).with(func(s *pools.Stats) { s.BackingOff = 5 }), ""},
		{"recovered", 33, steady(1, 50, 5).until(30, steady(2, 0, 50)), ""},
	})
}

func TestPoolsWithoutTroubleGetNoDiagnosis(t *testing.T) {
	for name, step := range map[string]step{
		"idle":                       steady(0, 0, 0),
		"healthy":                    steady(2, 0, 100),
		"a burst before each sample": steady(4, 16, 20),
		"a burst each half minute": func(second int, s *pools.Stats) {
			steady(4, max(500-50*(second%30), 0), 50)(second, s)
		},
		"not due":                   steady(0, 500, 0).with(func(s *pools.Stats) { s.Delayed = 500 }),
		"full of the not due":       steady(0, 1000, 1).with(func(s *pools.Stats) { s.Delayed, s.Blocked = 1000, 1 }),
		"the first batch fills":     rising(0, 5, 0),
		"a later batch fills":       steady(0, 0, 500).with(oneBatch).until(1, rising(0, 5, 0)),
		"batches of many keys fill": steady(10, 500, 10).with(oneBatch),
		"merging": steady(3, 3, 1).with(func(s *pools.Stats) {
			s.Dropped += 100
			s.Coalesced += 100
		}),
		"terminated": steady(0, 0, 0).with(func(s *pools.Stats) {
			s.State, s.Broken = pools.Terminated, 1
			s.Rejected += 100
		}),
	} {
		for seconds := range 120 {
			if found := diagnose(replay(seconds, step)); len(found) > 0 {
				t.Errorf("%s, after %d s: %+v", name, seconds, found)
				break
			}
		}
	}
}
