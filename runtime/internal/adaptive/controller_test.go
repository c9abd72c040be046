package adaptive

import (
	"testing"
	"time"
)

// A driver feeds a controller waves of runs. A wave has as many runs as the limit, which all begin
// together and take the same time.
type driver struct {
	*Controller
	now     time.Duration
	outcome Outcome
	tasks   int // in each successful run
	limited bool
	runTime func(limit int) time.Duration
	highest int // the highest limit of any wave
}

func newDriver(bounds Bounds, runTime func(limit int) time.Duration) *driver {
	return &driver{Controller: New(bounds), tasks: 1, limited: true, runTime: runTime}
}

// always is the run time on a backend with no limit.
func always(d time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return d }
}

// beyond is the run time on a backend that queues what is beyond its capacity.
func beyond(capacity int, d time.Duration) func(int) time.Duration {
	return func(limit int) time.Duration {
		return d * time.Duration(max(limit, capacity)) / time.Duration(capacity)
	}
}

func (d *driver) wave() {
	size := d.Limit()
	d.highest = max(d.highest, size)
	run := Run{Began: d.now, Ended: d.now + d.runTime(size), Outcome: d.outcome, Limited: d.limited}
	if d.outcome == Succeeded {
		run.Tasks = d.tasks
	}
	for range size {
		d.Record(run)
	}
	d.now = run.Ended
}

// runFor returns the mean limit over that time.
func (d *driver) runFor(length time.Duration) float64 {
	start := d.now
	area := 0.0
	for d.now < start+length {
		limit, began := d.Limit(), d.now
		d.wave()
		area += float64(limit) * (d.now - began).Seconds()
	}
	return area / (d.now - start).Seconds()
}

func (d *driver) wantLimit(t *testing.T, when string, least, most int) {
	t.Helper()
	if got := d.Limit(); got < least || got > most {
		t.Errorf("%s, the limit is %d, want %d to %d", when, got, least, most)
	}
}

var wide = Bounds{Min: 1, Max: maxLimit}

func TestStartsAtEightWithinTheBounds(t *testing.T) {
	for bounds, want := range map[Bounds]int{wide: 8, {Min: 1, Max: 3}: 3, {Min: 20, Max: 30}: 20} {
		if got := New(bounds).Limit(); got != want {
			t.Errorf("New(%+v).Limit() = %d, want %d", bounds, got, want)
		}
	}
}

func TestQuickStart(t *testing.T) {
	const fixedTime = 40 * time.Second // 1,000 tasks, 256 at a time
	// With a gap, each task starts a moment after the last, as it does on a real clock.
	for _, gap := range []time.Duration{0, time.Microsecond} {
		c := New(Bounds{Min: 1, Max: 256})
		var now time.Duration
		var began []time.Duration
		for waiting := 1000; waiting > 0 || len(began) > 0; {
			for ; waiting > 0 && len(began) < c.Limit(); waiting-- {
				now += gap
				began = append(began, now)
			}
			now = max(now, began[0]+10*time.Second)
			c.Record(Run{Began: began[0], Ended: now, Tasks: 1, Limited: waiting > 0})
			began = began[1:]
		}
		t.Logf("with a gap of %v, took %v", gap, now)
		if now > 3*fixedTime {
			t.Errorf("with a gap of %v, took %v, want at most %v", gap, now, 3*fixedTime)
		}
	}
}

func TestDoublesAtMostOnceASecond(t *testing.T) {
	d := newDriver(wide, always(10*time.Millisecond))
	d.runFor(2500 * time.Millisecond)
	d.wantLimit(t, "after 2.5 s", 32, 32)
}

func TestSlowFirstRunsDoNotExcuseLaterDoublings(t *testing.T) {
	d := newDriver(Bounds{Min: 1, Max: 1000}, always(30*time.Second))
	d.wave()
	d.runTime = beyond(30, meanWork)
	d.runFor(time.Minute)
	if d.highest > 128 {
		t.Errorf("the limit reached %d for a capacity of 30", d.highest)
	}
}

func TestRisesOnlyWhileLimited(t *testing.T) {
	// The first is while it doubles, and the others are at each point of its steps.
	for busy := time.Duration(0); busy < 30*time.Second; busy += 3 * time.Second {
		d := newDriver(wide, beyond(30, meanWork))
		d.runFor(busy)
		before := d.Limit()
		d.limited = false
		d.runTime = always(meanWork)
		d.highest = 0
		d.runFor(time.Minute)
		if d.highest > before {
			t.Errorf("after %v of work, the limit rose from %d to %d", busy, before, d.highest)
		}
	}
}

func TestDoesNotDoubleJustAfterTheBacklogEnds(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	d.runFor(900 * time.Millisecond)
	d.limited = false
	d.runFor(time.Second)
	d.wantLimit(t, "after a backlog of 0.9 s", 8, 8)
}

func TestDoesNotRiseWhenSeldomLimited(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	for i := range 1000 {
		d.limited = i%3 == 0
		d.wave()
	}
	d.wantLimit(t, "with a third of the runs Limited", 8, 8)
}

func TestGapsInTimeChangeNothing(t *testing.T) {
	steady := newDriver(wide, beyond(30, time.Second))
	paused := newDriver(wide, beyond(30, time.Second))
	for i := range 500 {
		if i%7 == 0 {
			paused.now += time.Hour
		}
		steady.wave()
		paused.wave()
		if paused.Limit() != steady.Limit() {
			t.Fatalf("after wave %d, the limit is %d with pauses and %d without", i, paused.Limit(), steady.Limit())
		}
	}
}

func TestOverloadLowersTheLimitAtOnce(t *testing.T) {
	c := New(wide)
	overloaded := Run{Ended: time.Millisecond, Outcome: Overloaded}
	for range 9 {
		c.Record(overloaded)
	}
	if got := c.Limit(); got != 8 {
		t.Errorf("after nine overloads, the limit is %d, want 8", got)
	}
	// All of these began under the first limit, so they are worth one step.
	for range 100 {
		c.Record(overloaded)
	}
	if got := c.Limit(); got != 7 {
		t.Errorf("the limit is %d, want 7", got)
	}
}

func TestStrayOverloadsDoNotHoldTheLimitDown(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	for d.now < time.Minute {
		d.wave()
		for range d.Limit() / 20 {
			d.Record(Run{Began: d.now - meanWork, Ended: d.now, Outcome: Overloaded, Limited: true})
		}
	}
	d.wantLimit(t, "with one run in 21 overloaded", 170, maxLimit)
}

func TestOtherFailuresLeaveTheLimit(t *testing.T) {
	for _, took := range []time.Duration{quickFailureTime, 5 * time.Second} {
		d := newDriver(wide, beyond(30, meanWork))
		d.runFor(time.Minute)
		before := d.Limit()
		d.outcome = Failed
		d.runTime = always(took)
		d.runFor(3 * time.Minute)
		// The window in which the failures began may still end in one step.
		d.wantLimit(t, "after only failures", stepDown(before), stepUp(before))
	}
}

func TestOutageDoesNotLeaveTheLimitLow(t *testing.T) {
	d := newDriver(wide, always(10*time.Second))
	d.runFor(10 * time.Minute)
	d.outcome = Overloaded
	d.runFor(time.Hour)
	d.wantLimit(t, "during the outage", 1, 1)
	d.outcome = Succeeded
	d.runFor(5 * time.Minute)
	d.wantLimit(t, "thirty run times after the outage", 170, maxLimit)
}

func TestDoublesAgainWhenTheCapacityGrowsMuch(t *testing.T) {
	d := newDriver(Bounds{Min: 1, Max: 2000}, beyond(20, meanWork))
	d.runFor(time.Minute)
	d.runTime = always(meanWork)
	d.runFor(25 * time.Second)
	d.wantLimit(t, "25 s after the backend grew", 1700, 2000)
}

func TestLatencyTarget(t *testing.T) {
	// Each added run gains more than it costs, so only the target holds the limit below Max.
	runTime := func(limit int) time.Duration { return meanWork + time.Duration(limit)*time.Millisecond/2 }
	d := newDriver(wide, runTime)
	d.runFor(time.Minute)
	d.wantLimit(t, "with no target", 170, maxLimit)

	d.SetBounds(Bounds{Min: 1, Max: maxLimit, Latency: 120 * time.Millisecond})
	d.runFor(20 * time.Second)
	if mean := d.runFor(time.Minute); mean < 34 || mean > 42 {
		t.Errorf("the mean limit is %.1f, and 40 meets the target", mean)
	}
	if d.MissesTargetAtMin() {
		t.Error("reports a miss at Min, which it never reached")
	}

	d.SetBounds(wide)
	d.runFor(time.Minute)
	d.wantLimit(t, "with the target removed", 170, maxLimit)
}

func TestLooseTargetDoesNotHoldTheLimitUp(t *testing.T) {
	for _, milliseconds := range []int{140, 150, 200, 250, 300, 400} {
		target := time.Duration(milliseconds) * time.Millisecond
		d := newDriver(Bounds{Min: 1, Max: maxLimit, Latency: target}, beyond(20, meanWork))
		d.runFor(time.Minute)
		if mean := d.runFor(time.Minute); mean < 17 || mean > 24 {
			t.Errorf("with a target of %v the mean limit is %.1f, and the backend takes 20", target, mean)
		}
	}
}

func TestMissesTargetAtMin(t *testing.T) {
	bounds := Bounds{Min: 2, Max: maxLimit, Latency: 50 * time.Millisecond}
	for _, limited := range []bool{true, false} {
		d := newDriver(bounds, always(meanWork))
		d.limited = limited
		wantMiss := func(when string, want bool) {
			t.Helper()
			if got := d.MissesTargetAtMin(); got != want {
				t.Errorf("%s, with Limited %t, MissesTargetAtMin() = %t", when, limited, got)
			}
		}
		for d.Limit() > bounds.Min && d.now < time.Minute {
			wantMiss("above Min", false)
			d.wave()
		}
		d.runFor(5 * time.Second)
		d.wantLimit(t, "with slow runs", 2, 2)
		wantMiss("with slow runs", true)

		d.SetBounds(Bounds{Min: 2, Max: maxLimit})
		wantMiss("with the target removed", false)
		d.SetBounds(bounds)
		d.runFor(5 * time.Second)
		wantMiss("with the target back", true)

		d.runTime = always(10 * time.Millisecond)
		d.runFor(10 * time.Second)
		wantMiss("with quick runs", false)
		if limited {
			d.wantLimit(t, "with quick runs", 170, maxLimit)
		}
	}
}

func TestSetBounds(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	d.runFor(time.Minute)
	d.SetBounds(Bounds{Min: 1, Max: 4})
	d.wantLimit(t, "with Max lowered", 4, 4)
	d.runFor(time.Minute)
	d.wantLimit(t, "a minute after Max was lowered", 3, 4)

	before := d.Limit()
	d.SetBounds(wide)
	d.wantLimit(t, "with Max raised", before, before)
	d.runFor(10 * time.Second)
	d.wantLimit(t, "ten seconds after Max was raised", 170, maxLimit)

	d.SetBounds(Bounds{Min: 300, Max: 400})
	d.wantLimit(t, "with Min raised", 300, 300)
	d.outcome = Overloaded
	d.runFor(10 * time.Second)
	d.wantLimit(t, "overloaded at Min", 300, 300)
}

func TestSettingTheSameBoundsLosesNothing(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	for d.now < 10*time.Second {
		d.SetBounds(wide)
		d.wave()
	}
	d.wantLimit(t, "after ten seconds", 170, maxLimit)
}

func TestLimitsOfOneAndTwo(t *testing.T) {
	for _, c := range []struct {
		name        string
		bounds      Bounds
		capacity    int
		least, most float64 // of the mean limit
	}{
		{"only 1 allowed", Bounds{Min: 1, Max: 1}, 100, 1, 1},
		{"only 2 allowed", Bounds{Min: 2, Max: 2}, 1, 2, 2},
		{"2 is better", Bounds{Min: 1, Max: 2}, 100, 1.7, 2},
		{"1 is enough", Bounds{Min: 1, Max: 2}, 1, 1, 1.3},
	} {
		d := newDriver(c.bounds, beyond(c.capacity, meanWork))
		d.runFor(5 * time.Minute)
		if mean := d.runFor(time.Hour); mean < c.least-1e-6 || mean > c.most+1e-6 {
			t.Errorf("%s: the mean limit is %.2f, want %v to %v", c.name, mean, c.least, c.most)
		}
	}
}

func TestTasksOfMicroseconds(t *testing.T) {
	d := newDriver(wide, beyond(4, 20*time.Microsecond))
	d.runFor(5 * time.Second)
	if mean := d.runFor(3 * time.Second); mean < 3 || mean > 6 {
		t.Errorf("the mean limit is %.1f for a capacity of 4", mean)
	}
}

func TestShortTasksChangeTheLimitOnlyFourTimesASecond(t *testing.T) {
	d := newDriver(wide, beyond(4, 50*time.Microsecond))
	changes := 0
	for d.now < 5*time.Second {
		before := d.Limit()
		d.wave()
		if d.Limit() != before {
			changes++
		}
	}
	if changes > 20 {
		t.Errorf("the limit changed %d times in five seconds", changes)
	}
}

func TestTasksThatTakeNoTime(t *testing.T) {
	d := newDriver(Bounds{Min: 1, Max: maxLimit, Latency: time.Millisecond}, always(0))
	for range 1000 {
		d.wave()
	}
	d.wantLimit(t, "while the clock stands still", 8, 8)
	for range 1000 {
		d.now += 100 * time.Millisecond
		d.wave()
	}
	d.wantLimit(t, "with time passing between runs", 170, maxLimit)
	d.outcome = Overloaded
	for range 1000 {
		d.wave()
	}
	d.wantLimit(t, "after overloads", 1, 1)
}

// Beyond a limit of 20 the batches shrink in proportion, so more runs complete no more tasks.
func TestCountsTheTasksOfBatches(t *testing.T) {
	d := newDriver(wide, always(meanWork))
	for d.now < 2*time.Minute {
		d.tasks = min(1000, 20_000/d.Limit())
		d.wave()
	}
	d.wantLimit(t, "after two minutes", 15, 28)
}

func TestRunsOutOfOrderAndBeforeTimeZero(t *testing.T) {
	c := New(wide)
	for i := range 20_000 {
		ended := -time.Hour + time.Duration(i-i%5*3)*time.Millisecond
		c.Record(Run{Began: ended - meanWork, Ended: ended, Tasks: 1, Limited: true})
	}
	if got := c.Limit(); got < 170 {
		t.Errorf("the limit is %d on a backend with no limit", got)
	}
}

func BenchmarkRecord(b *testing.B) {
	b.ReportAllocs()
	c := New(Bounds{Min: 1, Max: maxLimit, Latency: time.Second})
	for i := range b.N {
		began := time.Duration(i) * time.Millisecond
		c.Record(Run{Began: began, Ended: began + meanWork, Tasks: 1, Limited: true})
	}
}
