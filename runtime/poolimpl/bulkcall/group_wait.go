package bulkcall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/runtime/poolimpl"
	"github.com/poolgen/poolgen/runtime/pools"
)

func (g *group[T, R]) isBusyLocked() bool { return g.unfinished > 0 || g.entering > 0 }

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	// This call will return the failures so far, and those that come while it waits.
	for _, lost := range g.losses {
		lost.MarkReported()
	}
	g.losses = nil
	g.waiting++
	err := g.awaitTasksLocked()
	g.waiting--
	if err != nil {
		return errors.Join(err, g.errLocked())
	}

	if g.call == nil {
		g.beginLocked() // After Wait, Context must return a context that has ended.
	}
	if g.unwatch != nil {
		g.unwatch()
		g.call.cancel(nil)
		g.unwatch = nil
	}
	return g.errLocked()
}

// awaitTasksLocked returns, with the group's lock held again, once all its tasks have settled. It
// returns pools.ErrDeadlock if the caller is one of them.
func (g *group[T, R]) awaitTasksLocked() error {
	caller := g.runner.base.NewCaller()
	if g.isBusyLocked() && caller.IsInside() && caller.RunsAny(g.admittedTasksLocked) {
		return pools.ErrDeadlock
	}
	for {
		g.settling = slices.DeleteFunc(g.settling, (*poolimpl.Promise).IsSettled)
		switch {
		case g.isBusyLocked() && caller.IsInside():
			if err := g.awaitOldestLocked(&caller); err != nil {
				return err
			}
		case g.isBusyLocked():
			g.waitFlushing(&g.idle, g.isBusyLocked)
		case len(g.settling) > 0:
			last := g.settling[len(g.settling)-1]
			g.mu.Unlock()
			last.Join()
			g.mu.Lock()
		default:
			return nil
		}
	}
}

// waitFlushing waits for a signal, and keeps the group's tasks from waiting for their batches to fill
// meanwhile. The group's lock is released around the flushing, and mustWait is asked again afterwards.
func (g *group[T, R]) waitFlushing(signal *sync.Cond, mustWait func() bool) {
	call := g.call
	g.mu.Unlock()
	stop := g.runner.flush(call)
	g.mu.Lock()
	if mustWait() && g.call == call {
		signal.Wait()
	}
	g.mu.Unlock()
	stop()
	g.mu.Lock()
}

// errLocked returns the error of Wait.
func (g *group[T, R]) errLocked() error {
	err := errors.Join(g.failures...)
	if g.hasFailedLocked() {
		err = g.failures[0]
	}
	if !g.ctxEnded {
		return err
	}
	// A task may answer the end of its context with any error, and one that was queued knows no cause.
	for _, reason := range []error{g.ctx.Err(), context.Cause(g.ctx)} {
		if !poolimpl.ErrorIs(err, reason) {
			err = fmt.Errorf("%w: %w", reason, err)
		}
	}
	return g.call.withLastRetried(err)
}
