package pooldebug

import (
	"fmt"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// The rules in this file are for a pool whose work has stopped.

const stuckAfter = 30 * time.Second

// stuck finds runs that do not end while something waits for them. One that holds up nothing may just be long.
func stuck(w window) *diagnosis {
	now := w.latest()
	stall := now.at.Sub(now.stalledSince)
	if stall < stuckAfter || now.Paused {
		return nil
	}
	if now.Timings != nil && stall < 2*now.Timings.Run.Quantile(0.9) {
		return nil // since the tasks of this pool often take so long
	}
	d := &diagnosis{
		Kind:   kindStuck,
		Title:  "Stuck",
		Detail: fmt.Sprintf("No run has ended for %s, with %s running", formatDuration(stall), countOf(now.Active, "task")),
		Remedy: "Read the handlers' stacks in /debug/pprof/goroutine?debug=1, where they have the label pool, " +
			"and set timeout so that a run cannot hang for ever.",
	}
	nextBatchFills := mayBeFillingBatches(w) && float64(now.ready()) <= max(now.batchSize, float64(now.Active))
	switch {
	case now.State != pools.Running:
		d.Detail += ". The pool cannot finish shutting down."
	case now.waiting() > 0 && !nextBatchFills:
		d.Detail += fmt.Sprintf(" and %s waiting.", formatCount(now.waiting()))
	case now.allBusy() && w.increase(rejected) > 0:
		d.Detail += ". New tasks are rejected."
	default:
		return nil
	}
	if now.State == pools.Running && !now.allBusy() && !isStayingAtCore(now) {
		d.Detail += " Workers are free, so a running task may be holding up its key."
	}
	if now.Timings == nil {
		d.Remedy += " If runs this long are usual, set timings: true, and this page will allow for them."
	}
	return d
}

func leftPaused(w window) *diagnosis {
	now := w.latest()
	pause := now.at.Sub(now.pausedSince)
	if !now.Paused || pause < troubleSeconds*time.Second {
		return nil
	}
	return &diagnosis{
		Kind:   kindPaused,
		Title:  "Left paused",
		Detail: fmt.Sprintf("The pool has been paused for at least %s, with %s waiting.", formatDuration(pause), countOf(now.waiting(), "task")),
		Remedy: "Call Resume. If the pause was meant to be short, look for a path that returns between Pause and Resume.",
	}
}

func breakerOpen(w window) *diagnosis {
	now := w.latest()
	if now.Broken == 0 {
		return nil
	}
	return &diagnosis{
		Kind:  kindBreaker,
		Title: "Breaker open",
		Detail: fmt.Sprintf("Failures in a row have opened %s, behind which only probes run. The queue has %s.",
			countOf(now.Broken, "breaker"), countOf(now.Queued, "task")),
		Remedy: `Find "breaker opened" in the log, which has the error, and repair the backend. ` +
			"The breaker closes by itself once a probe succeeds.",
	}
}
