package bulkcall

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

var errTask = errors.New("the task failed")

// fakePool runs each task at once, on a goroutine of its own. Task n takes n seconds and returns
// 10n, and task -n fails after n seconds.
type fakePool struct {
	base    poolimpl.Base[int]
	ctl     atomic.Uint64
	blocked poolimpl.Blocked[int]
	running atomic.Int32
}

func newFakePool(t *testing.T) (*fakePool, Runner[int, int]) {
	t.Helper()
	p := &fakePool{}
	callbacks := poolimpl.Callbacks[int]{Blocked: &p.blocked, Balance: p.base.CheckIdleAndTerminate}
	if err := p.base.Init(&poolimpl.Spec{Max: 1}, nil, &p.ctl, callbacks); err != nil {
		t.Fatal(err)
	}
	p.base.InitWorkers(func() {}, p.base.Unlock)
	return p, NewRunner(&p.base, p.admit)
}

type canceler context.CancelFunc

func (c canceler) Cancel() bool {
	c()
	return false
}

func (p *fakePool) admit(ctx context.Context, task int, origin poolimpl.Origin, _ poolimpl.Policy) (*poolimpl.Future[int], poolimpl.Canceler, error) {
	future := &poolimpl.Future[int]{}
	future.Origin = origin
	future.SetContext(ctx)
	// Only Cancel ends a task, so that the tests see whether a call cancels its tasks.
	taskCtx, cancel := context.WithCancel(context.Background())
	p.running.Add(1)
	go func() {
		result, err := runTask(taskCtx, task)
		p.running.Add(-1)
		future.Result = result
		future.Finish(err, true)
		future.Settle()
	}()
	return future, canceler(cancel), nil
}

func runTask(ctx context.Context, task int) (int, error) {
	select {
	case <-time.After(time.Duration(max(task, -task)) * time.Second):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if task < 0 {
		return 0, errTask
	}
	return 10 * task, nil
}

// wantDone checks that no task is running, so many seconds after start.
func (p *fakePool) wantDone(t *testing.T, start time.Time, seconds int) {
	t.Helper()
	if got := time.Since(start); got != time.Duration(seconds)*time.Second {
		t.Errorf("it took %v, want %d s", got, seconds)
	}
	if n := p.running.Load(); n != 0 {
		t.Errorf("%d tasks are still running", n)
	}
}
