//go:build withpools

package contract

import (
	"errors"
	"slices"
	"strings"
	"testing/synctest"

	"github.com/poolgen/poolgen/runtime/pools"
)

// outcome checks that a future has settled, and how.
func (r *rig) outcome(f Future, result int, want error) {
	r.t.Helper()
	synctest.Wait()
	check(r.t, settled(f), "the future has not settled")
	got, err := f.Get(background)
	wantError(r.t, err, want)
	equal(r.t, "result", got, result)
}

func (r *rig) unsettled(f Future) {
	r.t.Helper()
	synctest.Wait()
	check(r.t, !settled(f), "the future has settled")
}

// panicked checks that err is the planned panic, with the stack on which it began.
func (r *rig) panicked(err error) {
	r.t.Helper()
	wantError(r.t, err, errPlanned)
	p, ok := errors.AsType[*pools.PanicError](err)
	check(r.t, ok && strings.Contains(string(p.Stack), "plannedPanic"), "%v is not a PanicError with the original stack", err)
}

// reported checks the failures that have gone to the error hook or, without one, the log.
func (r *rig) reported(want ...error) []Event {
	r.t.Helper()
	hook := "log"
	if outerHooks(r.Variant) {
		hook = "error"
		equal(r.t, "log lines beside an error hook", len(r.calls("log")), 0)
	}
	events := r.calls(hook)
	check(r.t, len(events) == len(want), "reported %v, want %v", events, want)
	for i, e := range events {
		wantError(r.t, e.Err, want[i])
	}
	return events
}

// dropped checks the tasks that the drop hook has got, if there is one.
func (r *rig) dropped(want error, ids ...int) {
	r.t.Helper()
	if outerHooks(r.Variant) {
		equalSlices(r.t, "dropped tasks", r.droppedIDs(want), ids)
	}
}

// droppedInAnyOrder is like dropped, but for tasks that share a context. Different goroutines may withdraw
// those when it ends. The ids must be sorted.
func (r *rig) droppedInAnyOrder(want error, ids ...int) {
	r.t.Helper()
	if outerHooks(r.Variant) {
		got := r.droppedIDs(want)
		slices.Sort(got)
		equalSlices(r.t, "dropped tasks", got, ids)
	}
}

// droppedIDs returns the tasks that the drop hook has got, and checks that each came with the error want.
func (r *rig) droppedIDs(want error) (ids []int) {
	r.t.Helper()
	for _, e := range r.calls("drop") {
		wantError(r.t, e.Err, want)
		ids = append(ids, e.ID)
	}
	return ids
}

// pending is a call on a goroutine of its own.
type pending struct {
	r    *rig
	done chan struct{}
	err  error
}

// begin starts a call, and returns once it has returned or blocked.
func (r *rig) begin(call func() error) *pending {
	p := &pending{r: r, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = call()
	}()
	synctest.Wait()
	return p
}

func (r *rig) beginExecute(id int) *pending {
	return r.begin(func() error { return r.Execute(background, r.task(id)) })
}

func (p *pending) blocks() *pending {
	p.r.t.Helper()
	if synctest.Wait(); isClosed(p.done) {
		p.r.t.Fatalf("the call has returned %v, and should be waiting", p.err)
	}
	return p
}

func (p *pending) returns(want error) {
	p.r.t.Helper()
	synctest.Wait()
	check(p.r.t, isClosed(p.done), "the call is still waiting")
	wantError(p.r.t, p.err, want)
}

func settled(f Future) bool { return isClosed(f.Done()) }

func balanced(s pools.Stats) bool {
	return s.Accepted == uint64(s.Active+s.Queued)+s.Completed+s.Dropped && s.Failed <= s.Completed &&
		s.Active >= 0 && s.Queued >= 0 && s.Workers <= s.LargestWorkers
}

func idsOf(tasks []Task) []int {
	var ids []int
	for _, task := range tasks {
		ids = append(ids, task.ID)
	}
	return ids
}
