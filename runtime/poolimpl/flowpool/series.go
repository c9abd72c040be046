package flowpool

import "github.com/poolgen/poolgen/runtime/internal/flowqueue"

// rearm follows the last run of a period. It queues the task for the next period and returns
// true, or else finishes its future. The series decides which.
func (f *Dispatcher[T, K, R]) rearm(t *flowqueue.Task[item[T, K, R], K], fate *fate[R]) (queued bool) {
	it := &t.Value
	ticket, series := it.tickets, it.tickets.series
	again, err := series.EndPeriod(&f.base.Lifecycle, fate.Err)
	if again {
		it.runs = 0
		it.failure = nil
		f.advance()
		due := series.NextDue(&f.base.Lifecycle, t.Due, f.clock)
		f.queue.Advance(f.clock.Now())
		f.queue.Rearm(t, due)
		return true
	}
	if series.HasEnded() {
		ticket.future.Result = fate.result
	}
	f.endSeries(ticket)
	ticket.finish(err, false) // which runs none of the user's code, since no context governs it
	return false
}

func (f *Dispatcher[T, K, R]) endSeries(ticket *Submission[T, K, R]) {
	ticket.series.End(&f.base.Lifecycle)
	ticket.series = nil
}
