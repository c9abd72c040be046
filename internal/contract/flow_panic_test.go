//go:build withpools

package contract

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

// exit is a way for a function of the user's not to return.
type exit struct {
	name string
	do   func()
	is   func(error) bool
}

var exits = []exit{
	{"panic", func() { panic("boom") }, func(err error) bool {
		_, ok := errors.AsType[*pools.PanicError](err)
		return ok
	}},
	{"Goexit", runtime.Goexit, func(err error) bool { return errors.Is(err, pools.ErrGoexit) }},
}

func forEachExit(t *testing.T, name string, test func(*testing.T, exit)) {
	for _, e := range exits {
		bubble(t, name+"/"+e.name, func(t *testing.T) { test(t, e) })
	}
}

func (r *flowRig[P, F]) wantExit(f F, e exit) {
	r.Helper()
	if _, err := r.outcome(f); !e.is(err) {
		r.Errorf("got %v, want the error of a %s", err, e.name)
	}
}

// aside runs a call that a hook's Goexit may end.
func aside(call func()) {
	go call()
	synctest.Wait()
}

func TestExitsInARun(t *testing.T) {
	forEachExit(t, "handler", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		f := r.submit(job("a1", weighs(1), calls(e.do)))
		r.execute(job("a2", fails(1)))
		r.wantOrder("a1@0s a2@0s a2@1s")
		r.wantExit(f, e)
		r.wantHook("after", "a1 a2 a2")
		r.wantStats("Failed=1 Completed=2 Retried=1 Weight=0 Workers=1")
	})
	forEachExit(t, "handler, on a retry and with state", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewRankedPool, pools.WithRetry(5, sec, sec))
		f := r.submit(job("a", fails(1), does(func(ctx context.Context) error {
			if pools.Attempt(ctx) == 2 {
				e.do()
			}
			return nil
		})))
		r.until(day)
		r.wantExit(f, e)
		r.wantOutcome(r.submit(job("b")), "b")
		r.wantStats("Failed=1 Retried=1")
	})
	forEachExit(t, "before", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.on("before", "a1", e.do)
		f := r.submit(job("a1"))
		r.execute(job("a2"))
		r.wantOrder("a2@0s")
		r.wantExit(f, e)
		r.wantHook("after", "a1 a2")
	})
	forEachExit(t, "after", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.on("after", "a1", e.do)
		f := r.submit(job("a1", fails(1)))
		r.execute(job("a2"))
		r.wantOrder("a1@0s a2@0s")
		r.wantExit(f, e)
	})
	forEachExit(t, "a periodic task", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewSyncPool)
		every(r, job("a", calls(e.do)), 20*time.Hour)
		r.wantOrder("a@0s a@20h0m0s")
		r.wantHook("error", "a a")
	})
	forEachExit(t, "a merged task", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewFirstPool)
		r.pool.Pause()
		early, late := r.submit(job("a1", calls(e.do))), r.submit(job("a2"))
		r.pool.Resume()
		r.wantExit(early, e)
		r.wantExit(late, e)
	})
}

func TestExitsInOtherHooks(t *testing.T) {
	forEachExit(t, "retry", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.on("retry", "a1", e.do)
		f := r.submit(job("a1", fails(2)))
		r.execute(job("a2"))
		r.wantOrder("a1@0s a1@1s a1@3s a2@3s")
		r.wantOutcome(f, "a1")
		if e.name == "panic" {
			equal(t, "log lines", r.logged("hooks.retry"), 2)
		}
	})
	forEachExit(t, "error", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedPool)
		r.on("error", "a1", e.do)
		f := r.submit(job("a1", calls(func() { panic("boom") })))
		r.execute(job("a2"))
		r.wantOrder("a1@0s a2@0s")
		r.wantPanic(f)
		r.wantHook("error", "a1")
		if e.name == "panic" {
			equal(t, "log lines", r.logged("hooks.error"), 1)
		}
	})
	forEachExit(t, "drop, by Cancel and by a ctx", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.on("drop", "a", e.do)
		r.pool.Pause()
		byCancel := r.submit(job("a"))
		byContext, cancel := r.submitCancellable(job("a"))
		aside(func() { byCancel.Cancel() })
		cancel()
		r.wantOutcome(byCancel, "", context.Canceled)
		r.wantOutcome(byContext, "", context.Canceled)
		r.wantClosedAt(0)
	})
	forEachExit(t, "drop, by a merge", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.on("drop", "a", e.do)
		f := r.submit(job("a", takes(sec), fails(1)))
		r.execute(job("a"))
		r.until(sec)
		aside(func() { r.execute(job("a3")) })
		r.wantClosedAt(2 * sec)
		r.wantOutcome(f, "a3")
		r.wantHook("drop", "a a", pools.ErrCoalesced)
	})
	forEachExit(t, "drop, by Shutdown", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewTimedPool)
		r.on("drop", "a", e.do)
		first, second := schedule(r, job("a"), sec), schedule(r, job("a"), sec)
		r.wantClosedAt(0)
		r.wantOutcome(first, "", pools.ErrShutdown)
		r.wantOutcome(second, "", pools.ErrShutdown)
	})
	forEachExit(t, "reject", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewCustomPool)
		r.script.Reject = func(Job) error {
			e.do()
			return nil
		}
		extra := overfill(r)
		aside(func() { _, _ = r.pool.Submit(background, extra[0]) })
		r.wantClosedAt(2 * sec)
		r.wantStats("Rejected=1 Completed=2")
	})
	forEachExit(t, "terminated", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewPlainPool)
		r.on("terminated", "", e.do)
		r.execute(job("a", fails(1)))
		r.wantClosedAt(sec)
		equal(t, "calls", len(r.callsOf("terminated")), 1)
	})
}

func TestExitsInABatch(t *testing.T) {
	submitThree := func(r *flowRig[*flowpools.BatchPool, *flowpools.BatchFuture], traits ...trait) (a, b, c *flowpools.BatchFuture) {
		return r.submit(job("a")), r.submit(job("b", traits...)), r.submit(job("c"))
	}
	forEachExit(t, "the handler's fails it all", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		a, b, c := submitThree(r, calls(e.do))
		r.wantOrder("a+b+c@0s")
		r.wantExit(a, e)
		r.wantExit(b, e)
		r.wantExit(c, e)
		r.wantHook("after", "a b c")
	})
	forEachExit(t, "after's fails only its task", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.on("after", "b", e.do)
		a, b, c := submitThree(r, fails(1))
		r.wantOrder("a+b+c@0s")
		r.wantOutcome(a, "a")
		r.wantExit(b, e)
		r.wantOutcome(c, "c")
		r.wantHook("after", "a b c")
	})
	forEachExit(t, "after's keeps no other task from its retry", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewKeyedBatchPool)
		r.on("after", "a1", e.do)
		r.execute(jobs("a1 a2 a3", fails(1))...)
		r.wantOrder("a1+a2+a3@0s a2+a3@1s")
	})
	bubble(t, "Goexit in before settles every future", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.on("before", "b", runtime.Goexit)
		a, b, c := submitThree(r)
		r.wantOutcome(b, "", pools.ErrGoexit)
		equal(t, "the others have settled", isClosedAtRest(a.Done()) && isClosedAtRest(c.Done()), true)
		r.wantHook("after", "a b c")
	})
	bubble(t, "a panic in before fails only its task", func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.on("before", "b", func() { panic("boom") })
		a, b, c := submitThree(r)
		r.wantOrder("a+c@0s")
		r.wantOutcome(a, "a")
		r.wantPanic(b)
		r.wantOutcome(c, "c")
		r.wantHook("before", "a b c")
		r.wantHook("after", "a b c")
	})
	forEachExit(t, "before's for every task skips the handler", func(t *testing.T, e exit) {
		r := newFlowRig(t, flowpools.NewBatchPool)
		r.on("before", "a", e.do)
		r.execute(jobs("a a a")...)
		r.wantOrder("")
		r.wantStats("Failed=3 Batches=0")
	})
	for _, hook := range []string{"retry", "error"} {
		forEachExit(t, hook+"'s skips no other task", func(t *testing.T, e exit) {
			r := newFlowRig(t, flowpools.NewKeyedBatchPool, pools.WithRetry(2, sec, sec))
			r.on(hook, "a1", e.do)
			r.execute(jobs("a1 a2 a3", alwaysFails)...)
			r.wantOrder("a1+a2+a3@0s a1+a2+a3@1s")
			r.wantHook(hook, "a1 a2 a3", errFlaky)
		})
	}
}

func TestNoHookRunsUnderTheLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newFlowRig(t, flowpools.NewLatestPool)
		r.onHook = func(context.Context, flowpools.Call) {
			r.pool.ResumeKey("z")
			r.configure(capacity(8))
		}
		r.execute(job("a1", takes(sec), fails(1)), job("a2"), job("a3", alwaysFails))
		r.submit(job("b")).Cancel()
		r.wantClosedAt(8 * sec) // a3 has its three attempts at 2s, 4s and 8s
		r.wantHook("drop", "a2 b a1")
		r.wantHook("error", "a3")
	})
}
