package pooldebug

import (
	"fmt"
	"math"
)

// The rules in this file are for tasks that wait too long. A backlog of a pool that is paused
// or stuck has its explanation already, and they leave it alone.

const (
	minGrowth   = 10 // tasks
	minHeldBack = 3  // tasks
)

func growing(w window) *diagnosis {
	if !w.covers(windowSeconds) || w.latest().Paused || stuck(w) != nil || mayBeFillingBatches(w) {
		return nil
	}
	first, last := backlog(w[0]), backlog(w.latest())
	if !keepsRising(w) || float64(last-first) < max(minGrowth, w.perSecond(completed), chanceGrowth(w)) {
		return nil
	}
	return &diagnosis{
		Kind:  kindGrowing,
		Title: "Growing",
		Detail: fmt.Sprintf("The backlog has grown from %s to %s in %s, while the pool finishes %s a second.",
			formatCount(first), countOf(last, "task"), formatDuration(w.duration()), formatRate(w.perSecond(completed))),
		Remedy: "Tasks come faster than they finish, so send less, or remove what slows the pool. " +
			"To bound memory, give the queue a capacity, and submit with a deadline or with TryExecute.",
	}
}

// chanceGrowth returns how far a level backlog may drift during w if tasks come and go at random.
// That is three standard deviations of such a walk.
func chanceGrowth(w window) float64 {
	arrivals := w.latest().Accepted - w[0].Accepted
	return 3 * math.Sqrt(float64(arrivals+w.increase(completed)))
}

// backlog counts the tasks that pile up if a pool falls behind, which those not yet due do not.
func backlog(s sample) int { return s.waiting() + s.BackingOff }

// keepsRising reports whether the least backlog of each quarter of w is above that of the quarter
// before. One burst does not do that, nor do bursts that are worked off in between.
func keepsRising(w window) bool {
	const parts = 4
	size := len(w) / parts
	if size == 0 {
		return false
	}
	w = w[len(w)-parts*size:]
	for ; len(w) > size; w = w[size:] {
		if w[size:2*size].least(backlog) <= w[:size].least(backlog) {
			return false
		}
	}
	return true
}

func saturated(w window) *diagnosis {
	if !hasLastingBacklog(w, sample.allBusy) {
		return nil
	}
	w = w.last(troubleSeconds)
	now := w.latest()
	return &diagnosis{
		Kind:  kindSaturated,
		Title: "Saturated",
		Detail: fmt.Sprintf("The pool has been at its limit for at least %s. That is now %s. %s",
			formatDuration(w.duration()), countOf(now.Limit, "worker"), describeBacklog(w)),
		Remedy: saturationRemedy(w),
	}
}

func saturationRemedy(w window) string {
	const raise = "Raise the workers with Configure if the backend and the CPU can take more. "
	switch {
	case w.latest().hasChosenItsLimit():
		return "The pool has chosen this limit itself, so a higher max will not help. " +
			"Either the backend is at its capacity, or the pool has a workers.adaptive.latency that is too low."
	case shedding(w) != nil:
		return raise + "Otherwise make the handler faster."
	default:
		return raise + "Otherwise make the handler faster, or shed load with policy: abort or queue.max_wait."
	}
}

func stayingAtCore(w window) *diagnosis {
	if !hasLastingBacklog(w, isStayingAtCore) {
		return nil
	}
	w = w.last(troubleSeconds)
	now := w.latest()
	return &diagnosis{
		Kind:  kindCore,
		Title: "Not growing past core",
		Detail: fmt.Sprintf("The pool stays at %s though its max is %s, since it adds more only while its queue is full. %s",
			countOf(now.Workers, "worker"), formatLimit(now.Max), describeBacklog(w)),
		Remedy: "Set workers.grow: eager. Until then, raise the core or lower the queue's capacity with Configure.",
	}
}

// isStayingAtCore reports whether all the workers of a pool that could have more are busy.
// An adaptive pool also has a core below its max, but its limit gives it away.
func isStayingAtCore(s sample) bool {
	return s.Core < s.Max && s.Limit == s.Max && s.Workers > 0 && s.Workers < s.Max && s.busy >= s.Workers
}

// heldBack finds tasks that wait beside free workers. Stats does not say which limit they wait for.
func heldBack(w window) *diagnosis {
	if !hasLastingBacklog(w, isHeldBack) || w.latest().Broken > 0 || retrying(w) != nil || mayBeFillingBatches(w) {
		return nil
	}
	w = w.last(troubleSeconds)
	return &diagnosis{
		Kind:  kindRate,
		Title: "Held back by a rate or a key",
		Detail: fmt.Sprintf("The pool has had both free workers and a backlog for at least %s. %s "+
			"What holds the tasks back is a rate, a limit on weight, a busy or paused key, or pools.Throttled.",
			formatDuration(w.duration()), describeBacklog(w)),
		Remedy: "More workers will not help. If the backend allows it, raise the limit with Configure, " +
			"such as by WithRate, WithKeyRate or WithKeyConcurrency. Otherwise send less, or use more keys.",
	}
}

func isHeldBack(s sample) bool {
	if s.allBusy() || isStayingAtCore(s) || s.Paused || s.Broken > 0 {
		return false
	}
	waiting := s.waiting()
	if s.Coalesced > 0 {
		waiting -= s.Active // since it is usual for a merged task to wait for the run of its like
	}
	return s.full || waiting >= minHeldBack
}

// hasLastingBacklog reports whether, for troubleSeconds, a condition has held while the pool was full or
// had a second's work waiting. Less than that may be a burst that comes each second, just before the sample.
func hasLastingBacklog(w window, condition func(sample) bool) bool {
	if !w.covers(troubleSeconds) || w.latest().Paused || stuck(w) != nil {
		return false
	}
	w = w.last(troubleSeconds)
	if w.least(func(s sample) int { return s.Active }) > 0 && w.increase(sample.ended) == 0 {
		return false // The pool may prove to be stuck, and more workers would then be the wrong advice.
	}
	secondOfWork := max(w.perSecond(completed), 1)
	return w.nearlyAlways(func(s sample) bool {
		return condition(s) && (s.full || float64(s.ready()) >= secondOfWork)
	})
}

// mayBeFillingBatches reports whether the queued tasks could be waiting for nothing but their batches to fill.
func mayBeFillingBatches(w window) bool {
	now := w.latest()
	switch {
	case now.allBusy() || now.full:
		return false // A full pool sends off its batches as they are.
	case now.Batches == 0:
		// Until a run has ended, only workers with one task each show that the pool has no batches.
		return now.ended() == 0 && (now.Active == 0 || now.Active > now.Workers)
	default:
		// With keys, any number of batches may be filling. But the backlog is then level while others leave.
		fallsBehind := w.increase(batches) > 0 && keepsRising(w) && float64(now.ready()) > 2*now.batchSize
		return !fallsBehind
	}
}

func describeBacklog(w window) string {
	text := fmt.Sprintf("On average it has %s waiting, and finishes %s a second.",
		countOf(w.mean(sample.waiting), "task"), formatRate(w.perSecond(completed)))
	switch now := w.latest(); {
	case now.Blocked > 0:
		text += fmt.Sprintf(" It is full, and blocks %s.", countOf(now.Blocked, "submitter"))
	case now.CallerRuns > w[0].CallerRuns:
		text += " It is full, so submitters run tasks themselves."
	}
	return text
}
