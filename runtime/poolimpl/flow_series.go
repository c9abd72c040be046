package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/flow"
	"github.com/poolgen/poolgen/runtime/pools"
)

// repeats reports whether periodic tasks still go on.
func (f *Flow[T, K, R]) repeats() bool {
	state := f.base.state()
	return state == pools.Running || state == pools.Shutdown && f.base.flow.PeriodicAfterShutdown
}

// rearm follows the last run of a period. It queues the task for the next or else finishes its
// future, and reports which it did.
func (f *Flow[T, K, R]) rearm(t *flow.Task[item[T, K, R], K], fate *fate[R]) (queued bool) {
	it := &t.Value
	ticket, series := it.tickets, it.tickets.series
	failure := fate.err
	switch {
	case it.givenUp:
		failure = context.Canceled
	case series.Over():
		ticket.future.Result, failure = fate.result, series.Outcome(failure)
	case !f.repeats():
		failure = f.base.Stopped(failure)
	case failure == nil || !f.base.flow.StopOnFailure:
		it.runs, it.failure = 0, nil
		due := series.Again(t.Due, f.clock)
		f.queue.Advance(f.clock.now)
		f.queue.Rearm(t, due)
		return true
	}
	f.endSeries(ticket)
	ticket.finish(failure, false) // which runs none of the user's code, since no context governs it
	return false
}

func (f *Flow[T, K, R]) endSeries(ticket *Ticket[T, K, R]) {
	// After ShutdownNow the context ends anyway, and with the right cause.
	if f.base.state() < pools.Stop {
		ticket.series.Context.End()
	}
	ticket.series = nil
}
