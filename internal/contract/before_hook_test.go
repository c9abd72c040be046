//go:build withpools

package contract

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

type trailKey struct{}

func trail(ctx context.Context) string {
	text, _ := ctx.Value(trailKey{}).(string)
	return text
}

// trace makes the before hook extend the context's trail, and the after hook record it.
func (r *opsRig) trace() {
	r.script.Before = func(ctx context.Context, j opsJob) context.Context {
		return context.WithValue(ctx, trailKey{}, trail(ctx)+"/"+j.Name)
	}
	r.script.After = func(ctx context.Context, _ opsJob) {
		r.record(&r.starts, fmt.Sprintf("after:%s#%d", trail(ctx), pools.Attempt(ctx)))
	}
}

func (r *opsRig) traced(name string, err error) opsJob {
	return opsJob{Name: name, Do: func(ctx context.Context) error {
		r.record(&r.starts, fmt.Sprintf("%s#%d", trail(ctx), pools.Attempt(ctx)))
		return err
	}}
}

func TestTheHandlerAndAfterGetTheContextOfBefore(t *testing.T) {
	eachOpsPool(t, unbatchedPools, func(r *opsRig) {
		r.trace()
		ctx := context.WithValue(background, trailKey{}, "top")
		must(r.T, r.Execute(ctx, r.traced("a", nil)))
		synctest.Wait()
		r.admitted(r.submit(ctx, r.traced("b", nil)))
		r.wantStarts("top/a#1 after:top/a#1 top/b#1 after:top/b#1")
	})
}

func TestSoDoesACallerThatRunsATask(t *testing.T) {
	eachOpsPool(t, "Helping", func(r *opsRig) {
		r.execute("a b c", day)
		r.trace()
		must(r.T, r.Execute(background, r.traced("d", nil)))
		r.wantStarts("a@0s b@0s /d#1 after:/d#1")
	}, pools.WithQueueCapacity(1))
}

func TestSoDoForks(t *testing.T) {
	eachOpsPool(t, "Tree", func(r *opsRig) {
		r.trace()
		must(r.T, r.Execute(background, opsJob{Name: "root", Fork: new(r.traced("fork", nil))}))
		r.wantStarts("/root#1 after:/root#1")
	})
}

func TestEachRunBeginsWithTheSubmittersContext(t *testing.T) {
	eachOpsPool(t, "Flow FlowTimed", func(r *opsRig) {
		r.trace()
		must(r.T, r.Execute(background, r.traced("a", errFlaky)))
		r.until(sec)
		r.wantStarts("/a#1 after:/a#1 /a#2 after:/a#2")
	})
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		r.trace()
		r.admitted(r.repeat(r.traced("a", nil), sec))
		r.until(sec)
		r.wantStarts("/a#1 after:/a#1 /a#1 after:/a#1")
	})
}

func TestANilContextChangesNothing(t *testing.T) {
	eachOpsPool(t, unbatchedPools, func(r *opsRig) {
		r.trace()
		r.script.Before = func(context.Context, opsJob) context.Context { return nil }
		must(r.T, r.Execute(context.WithValue(background, trailKey{}, "top"), r.traced("a", nil)))
		r.wantStarts("top#1 after:top#1")
	})
}

func TestTheEndOfThatContextReachesTheHandlerButNotAfter(t *testing.T) {
	eachOpsPool(t, unbatchedPools, func(r *opsRig) {
		r.script.Before = func(ctx context.Context, _ opsJob) context.Context {
			ctx, cancel := context.WithTimeout(ctx, sec)
			r.Cleanup(cancel)
			return ctx
		}
		r.script.After = func(ctx context.Context, _ opsJob) { r.record(&r.starts, fmt.Sprint(time.Since(r.began), ctx.Err())) }
		r.execute("a", day)
		r.until(sec)
		r.wantStarts("a@0s 1s <nil>")
	})
}

func TestCancelAndAStopPassThroughThatContext(t *testing.T) {
	eachOpsPool(t, unbatchedPools, func(r *opsRig) {
		r.trace()
		waits := opsJob{Name: "a", Do: func(ctx context.Context) error {
			<-ctx.Done()
			return context.Cause(ctx)
		}}
		for _, cause := range []error{context.Canceled, pools.ErrShutdown} {
			f := r.admitted(r.submit(background, waits))
			if synctest.Wait(); errors.Is(cause, context.Canceled) {
				f.Cancel()
			} else {
				r.ShutdownNow()
			}
			r.wantOutcome(f, cause)
		}
	})
}
