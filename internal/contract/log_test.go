//go:build withpools

package contract

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/runtime/pools"
)

func TestAFailureNamesATaskThatIsALogValuer(t *testing.T) {
	eachOpsPool(t, unbatchedPools+" Batch", func(r *opsRig) {
		must(r.T, r.Execute(background, failingJob("a")))
		must(r.T, r.Execute(background, opsJob{Name: "b", Do: func(context.Context) error { panic("oops") }}))
		r.until(day)
		r.wantReports(1, `msg="task failed" pool=`+r.opsPool.(interface{ Name() string }).Name()+" task=a error=flaky")
		r.wantReports(1, "task=b error=")
	})
}

func TestARetryNamesItToo(t *testing.T) {
	eachOpsPool(t, "Flow Batch", func(r *opsRig) {
		must(r.T, r.Execute(background, failingJob("a")))
		r.until(day)
		r.wantReports(2, "task=a error=flaky attempt=")
	})
}

func TestAFailureNamesNoOtherTask(t *testing.T) {
	var log strings.Builder
	p, err := opspools.NewSecretPool(func(context.Context, string) error { return errFlaky }, pools.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	if err != nil || p.Execute(background, "password") != nil || !errors.Is(p.Close(), errFlaky) {
		t.Fatal("the task did not run:", err)
	}
	if line := log.String(); !strings.Contains(line, "flaky") || strings.Contains(line, "password") || strings.Contains(line, "task=") {
		t.Errorf("logged %q", line)
	}
}

const warning = "likely deadlock"

// feed starts a task that at a time submits to its own pool, and waits for room for so long.
func (r *opsRig) feed(name string, at, patience time.Duration) {
	must(r.T, r.Execute(background, opsJob{Name: name, Key: name, Do: func(ctx context.Context) error {
		time.Sleep(at - time.Since(r.began))
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_ = r.Execute(ctx, opsJob{Name: "child", Key: name})
		time.Sleep(time.Minute)
		return nil
	}}))

	synctest.Wait()
}

// fill takes the queue's one slot, if the pool has a queue.
func (r *opsRig) fill() {
	if r.Stats().QueueCapacity > 0 {
		r.execute("z", 0)
	}
}

// onBlocking runs test for the pools whose submitters wait for room.
func onBlocking(t *testing.T, test func(*opsRig)) {
	eachOpsPool(t, "Plain Keyed Ranked Tree Timed Flow FlowTimed", test, pools.WithQueueCapacity(1))
	eachOpsPool(t, "Direct", test)
}

func TestHandlersThatAllWaitForRoomDrawOneWarning(t *testing.T) {
	onBlocking(t, func(r *opsRig) {
		for round := range 2 {
			began := time.Duration(round) * day
			r.feed("a", began+sec, time.Minute)
			r.feed("b", began+2*sec, time.Minute)
			r.fill()
			r.until(began + sec)
			r.wantReports(round, warning)
			r.until(began + 2*sec)
			equal(r.T, "Blocked", r.Stats().Blocked, 2)
			r.wantReports(1, `level=WARN msg="`+warning)
			r.wantReports(1, "TryExecute")
			r.until(began + day)
		}
	})
}

func TestHandlersThatWaitInTurnDrawNoWarning(t *testing.T) {
	onBlocking(t, func(r *opsRig) {
		r.feed("a", sec, sec)
		r.feed("b", 3*sec, sec)
		r.fill()
		r.until(3 * sec)
		equal(r.T, "Blocked", r.Stats().Blocked, 1)
		r.until(day)
		r.wantReports(0, warning)
	})
}

func TestAHandlerThatWasAdmittedNoLongerCounts(t *testing.T) {
	onBlocking(t, func(r *opsRig) {
		for round := range 2 {
			began := time.Duration(round) * day
			r.feed("a", began+sec, day)
			r.execute("b", 2*sec)
			r.fill()
			r.until(began + sec)
			equal(r.T, "Blocked", r.Stats().Blocked, 1)
			r.until(began + day)
		}
		r.wantReports(0, warning)
	})
}

func TestTheHandlersOfAnotherPoolDrawNoWarning(t *testing.T) {
	onBlocking(t, func(r *opsRig) {
		r.execute("a b", sec)
		r.fill()
		other, err := opspools.NewPlainPool(&opspools.Script{})
		must(r.T, err)
		for range 2 {
			must(r.T, other.Execute(background, opsJob{Do: func(ctx context.Context) error { return r.Execute(ctx, opsJob{Name: "c"}) }}))
		}
		r.wantReports(0, warning)
		equal(r.T, "Blocked", r.Stats().Blocked, 2)
		must(r.T, other.Close())
	})
}
