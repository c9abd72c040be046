package flowpool

import "github.com/poolgen/poolgen/runtime/internal/flowqueue"

// rearm follows the last run of a period. It queues the task for the next period and returns
// true, or else finishes its future. The series decides which.
func (f *Dispatcher[T, K, R]) rearm(t *flowqueue.Task[item[T, K, R], K], outcome *outcome[R]) (queued bool) {
	it := &t.Value
	submission := it.submissions
	series := submission.series
	again, err := series.EndPeriod(&f.base.Lifecycle, outcome.Err)
	if again {
		it.failures = nil
		f.advance()
		due := series.NextDue(&f.base.Lifecycle, t.Due, f.clock)
		f.queue.Advance(f.clock.Now())
		f.queue.Rearm(t, due)
		return true
	}
	if series.HasEnded() {
		submission.future.Result = outcome.result
	}
	f.endSeries(submission)
	submission.finish(err, false) // This runs none of the user's code, since no context governs it
	return false
}

func (f *Dispatcher[T, K, R]) endSeries(submission *Submission[T, K, R]) {
	submission.series.End(&f.base.Lifecycle)
	submission.series = nil
}
