//go:build withpools

package contract

import (
	"context"
	"runtime"
	"testing"
	"time"
	"weak"
)

type (
	hookKey    struct{}
	handlerKey struct{}
)

// runValue is too large to share an allocation with another.
type runValue struct{ run, _, _ int }

// rescheduler is a job that schedules its own next run, with a context that derive makes of its own.
type rescheduler struct {
	*opsRig
	derive func(*rescheduler, context.Context) (context.Context, context.CancelFunc)
	runs   int
	values []weak.Pointer[runValue]
}

func (s *rescheduler) withValue(ctx context.Context, key any) context.Context {
	value := &runValue{run: s.runs}
	s.values = append(s.values, weak.Make(value))
	return context.WithValue(ctx, key, value)
}

// kept returns how many of the values are still in memory.
func (s *rescheduler) kept() (kept int) {
	runtime.GC()
	for _, value := range s.values {
		if value.Value() != nil {
			kept++
		}
	}
	return kept
}

func (s *rescheduler) before(ctx context.Context, _ opsJob) context.Context {
	equal(s.T, "an earlier hook's value", ctx.Value(hookKey{}), nil)
	return s.withValue(ctx, hookKey{})
}

func (s *rescheduler) run(ctx context.Context) error {
	equal(s.T, "the first submitter's value", trail(ctx), "top")
	equal(s.T, "the context's error", ctx.Err(), nil)
	ctx, cancel := s.derive(s, ctx)
	defer cancel()
	s.runs++
	_, err := s.scheduleIn(ctx, opsJob{Do: s.run}, sec)
	return err
}

// withOwnValue checks that the value of the last run has arrived, and adds that of this one.
func (s *rescheduler) withOwnValue(ctx context.Context) (context.Context, context.CancelFunc) {
	if last, _ := ctx.Value(handlerKey{}).(*runValue); s.runs > 0 && (last == nil || last.run != s.runs-1) {
		s.Errorf("run %d has the value %v", s.runs, last)
	}
	return s.withValue(ctx, handlerKey{}), func() {}
}

func TestATaskThatSchedulesItsNextRunKeepsNoChainOfContexts(t *testing.T) {
	const runs, mostKept = 100, 4
	for name, derive := range map[string]func(*rescheduler, context.Context) (context.Context, context.CancelFunc){
		"as it is": func(_ *rescheduler, ctx context.Context) (context.Context, context.CancelFunc) {
			return ctx, func() {}
		},
		"WithTimeout": func(_ *rescheduler, ctx context.Context) (context.Context, context.CancelFunc) {
			return context.WithTimeout(ctx, time.Millisecond)
		},
		"WithValue": (*rescheduler).withOwnValue,
		"WithValue and WithCancel": func(s *rescheduler, ctx context.Context) (context.Context, context.CancelFunc) {
			ctx, _ = s.withOwnValue(ctx)
			return context.WithCancel(ctx)
		},
		"WithValue and WithoutCancel": func(s *rescheduler, ctx context.Context) (context.Context, context.CancelFunc) {
			ctx, cancel := s.withOwnValue(ctx)
			return context.WithoutCancel(ctx), cancel
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachOpsPool(t, scheduledPools, func(r *opsRig) {
				s := &rescheduler{opsRig: r, derive: derive}
				r.script.Before = s.before
				must(r.T, r.Execute(context.WithValue(background, trailKey{}, "top"), opsJob{Do: s.run}))
				r.until(runs*sec - sec/2)
				equal(r.T, "runs", s.runs, runs)
				if kept := s.kept(); kept > mostKept {
					r.Errorf("%d values are kept after %d runs", kept, runs)
				}
			})
		})
	}
}

// The pool rebuilds such a chain about once in 61 tasks. So one of 2,000 is as good as impossible.
func TestATaskThatSubmitsItsNextRunAtOnceKeepsNoLongChainOfContexts(t *testing.T) {
	const runs, mostKept = 6000, 2000
	eachOpsPool(t, scheduledPools, func(r *opsRig) {
		s := &rescheduler{opsRig: r}
		r.script.Before = func(ctx context.Context, _ opsJob) context.Context { return s.withValue(ctx, hookKey{}) }
		var run func(context.Context) error
		run = func(ctx context.Context) error {
			equal(r.T, "the first submitter's value", trail(ctx), "top")
			s.runs++
			if s.runs < runs {
				return r.Execute(ctx, opsJob{Do: run})
			}
			if kept := s.kept(); kept > mostKept {
				r.Errorf("%d values are kept after %d runs", kept, runs)
			}
			return nil
		}
		must(r.T, r.Execute(context.WithValue(background, trailKey{}, "top"), opsJob{Do: run}))
		must(r.T, r.WaitIdle(background))
		equal(r.T, "runs", s.runs, runs)
	})
}

func TestOnlyADelayKeepsTheHooksValuesFromATaskThatARunSchedules(t *testing.T) {
	for delay, want := range map[time.Duration]string{0: "/a/b#1", sec: "/b#1"} {
		eachOpsPool(t, scheduledPools, func(r *opsRig) {
			r.trace()
			r.script.After = nil
			must(r.T, r.Execute(background, opsJob{Name: "a", Do: func(ctx context.Context) error {
				_, err := r.scheduleIn(ctx, r.traced("b", nil), delay)
				return err
			}}))

			r.until(sec)
			r.wantStarts(want)
		})
	}
}
