package poolimpl

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// fakePool is the least that a generated pool adds to a Base: a queue and a worker's loop. A task
// is how long to sleep, which a stop cuts short.
type fakePool struct {
	Base[time.Duration]
	state      atomic.Uint64
	submitters Blocked[time.Duration]
	queue      []time.Duration
	waiting    int // tasks that are promised a worker, at the front of queue
}

func newFakePool(t *testing.T, spec Spec, onTerminated func()) *fakePool {
	t.Helper()
	p := &fakePool{}
	callbacks := Callbacks[time.Duration]{Blocked: &p.submitters, Balance: p.promise, HandBack: p.emptyQueue, OnTerminated: onTerminated}
	if err := p.Init(&spec, nil, &p.state, callbacks); err != nil {
		t.Fatal(err)
	}
	p.InitWorkers(p.spawn, p.wakeAndUnlock)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func (p *fakePool) execute(tasks ...time.Duration) {
	p.Lock()
	defer p.wakeAndUnlock()
	p.queue = append(p.queue, tasks...)
	p.Queued += len(tasks)
	p.promise()
}

// promise finds a worker for as many queued tasks as the limits allow.
func (p *fakePool) promise() {
	for p.Queued > 0 && p.Active < p.Max {
		if p.Active == p.Workers() {
			p.AddWorker()
		}
		p.Queued--
		p.Active++
		p.waiting++
	}
	p.CheckIdleAndTerminate()
}

func (p *fakePool) emptyQueue(take func(Job[time.Duration])) {
	for _, task := range p.queue[p.waiting:] {
		take(Job[time.Duration]{Task: task})
	}
	p.queue = p.queue[:p.waiting]
	p.Queued = 0
}

func (p *fakePool) wakeAndUnlock() {
	if p.waiting > 0 {
		p.WakeWorker()
	}
	p.Unlock()
}

func (p *fakePool) spawn() {
	w := &Worker{}
	p.StartWorker(w, func() {
		p.Lock()
		p.WorkerStarted()
		for {
			for p.waiting > 0 {
				p.runNext()
			}
			stay := <-p.Park(w)
			if !p.Unpark(w, stay) {
				return
			}
		}
	})
}

func (p *fakePool) runNext() {
	task := p.queue[0]
	p.queue = p.queue[1:]
	p.waiting--
	p.wakeAndUnlock()
	select {
	case <-time.After(task):
	case <-p.Root.Context().Done():
	}
	p.Lock()
	p.Active--
	p.Completed++
	p.promise()
}

func wantElapsed(t *testing.T, start time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(start); got != want {
		t.Errorf("it took %v, want %v", got, want)
	}
}

func wantState(t *testing.T, p *fakePool, want pools.State) {
	t.Helper()
	synctest.Wait()
	if got := p.State(); got != want {
		t.Errorf("the state is %v, want %v", got, want)
	}
}

func TestShutdownRunsTheQueueAndThenTheTerminatedHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newFakePool(t, Spec{Core: 1, Max: 1}, func() { time.Sleep(time.Minute) })
		start := time.Now()
		p.execute(time.Second, time.Second)
		closing := p.Refusing(false)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := p.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Shutdown returned %v", err)
		}
		<-closing
		wantState(t, p, pools.Shutdown)
		time.Sleep(time.Second)
		wantState(t, p, pools.Tidying)
		if err := p.Close(); err != nil {
			t.Error(err)
		}
		wantElapsed(t, start, 2*time.Second+time.Minute)
		wantState(t, p, pools.Terminated)
	})
}

func TestShutdownNowCancelsRunningTasksAndReturnsQueuedOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newFakePool(t, Spec{Core: 1, Max: 1}, nil)
		p.execute(time.Hour, 2, 3)
		if got := p.ShutdownNow(); !slices.Equal(got, []time.Duration{2, 3}) {
			t.Errorf("ShutdownNow returned %v", got)
		}
		wantState(t, p, pools.Terminated)
		if s := p.Stats(); s.Completed != 1 || s.Dropped != 2 || s.Workers != 0 {
			t.Errorf("the stats are %+v", s)
		}
	})
}

func TestAHoldDelaysTermination(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newFakePool(t, Spec{Max: 1}, nil)
		p.Lock()
		p.AddHold()
		p.Unlock()
		p.ShutdownNow()
		wantState(t, p, pools.Stop)
		p.ReleaseHold()
		wantState(t, p, pools.Terminated)
	})
}

func TestIdleWorkersExpireDownToTheCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newFakePool(t, Spec{Core: 1, Max: 3, KeepAlive: time.Minute}, nil)
		start := time.Now()
		p.execute(time.Second, 2*time.Second, 3*time.Second)
		if err := p.WaitIdle(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantElapsed(t, start, 3*time.Second)
		time.Sleep(time.Minute - 3*time.Second)
		for second, want := range []int{3, 2, 1, 1} {
			synctest.Wait()
			if s := p.Stats(); s.Workers != want || s.LargestWorkers != 3 {
				t.Errorf("after a minute and %d s: %d workers of at most %d, want %d of 3", second, s.Workers, s.LargestWorkers, want)
			}
			time.Sleep(time.Second)
		}
	})
}
