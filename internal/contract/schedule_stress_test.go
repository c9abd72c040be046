//go:build withpools

package contract

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// appointment is one task of the race, and what became of it.
type appointment struct {
	future   Future
	periodic bool

	runs, inside, otherFates atomic.Int32
	cancelled                atomic.Int32 // calls of Cancel that returned true
}

// This runs on the real clock, whose timers race in ways that a bubble's do not. It
// asserts nothing about speed.
func TestRealTimersRaceCancelsAndShutdowns(t *testing.T) {
	const tasks = 200
	chosen := subjects(and(scheduled, outerHooks))
	needPool(t, len(chosen) > 0)
	eachSeed(t, 20*len(chosen), func(t *testing.T, seed uint64) int {
		var book [tasks]appointment
		subject := chosen[seed%uint64(len(chosen))]
		pool, err := subject.New(&variant.Probe{On: func(e Event) error {
			if e.Hook == "drop" {
				book[e.ID].otherFates.Add(1)
			}
			return nil
		}}, []pools.Option{pools.WithWorkers(3, 3), pools.WithKeepAlive(100 * time.Microsecond)})
		if err != nil {
			t.Fatal(err)
		}

		random := rand.New(rand.NewPCG(seed, 0))
		soon := func() time.Duration { return time.Duration(random.IntN(3000)) * time.Microsecond }
		var meddlers sync.WaitGroup
		after := func(d time.Duration, f func()) { meddlers.Go(func() { time.Sleep(d); f() }) }
		for id := range book {
			a := &book[id]
			a.schedule(t, pool, id, soon(), soon()/10+1, random.IntN(4))
			for n := random.IntN(3); n > 0 || a.periodic && n == 0; n-- {
				after(soon(), func() {
					if a.future.Cancel() {
						a.cancelled.Add(1)
					}
				})
			}
		}
		after(soon(), func() { _ = pool.Close() })
		if random.IntN(2) == 0 {
			after(soon(), func() {
				for _, task := range pool.ShutdownNow() {
					book[task.ID].otherFates.Add(1)
				}
			})
		}
		meddlers.Wait()

		runs := uint64(0)
		for id := range book {
			runs += uint64(book[id].audit(t, id))
		}
		if s := pool.Stats(); !balanced(s) || s.Completed != runs || s.Active+s.Queued+s.Workers != 0 {
			t.Errorf("%v: %d runs, with %+v", subject, runs, s)
		}
		return tasks
	})
}

func (a *appointment) schedule(t *testing.T, pool Pool, id int, delay, period time.Duration, kind int) {
	earliest := time.Now().Add(delay)
	task := Task{ID: id, Body: func(context.Context) (int, error) {
		if a.inside.Add(1) > 1 {
			t.Errorf("task %d overlaps itself", id)
		}
		defer a.inside.Add(-1)
		run := a.runs.Add(1) - 1
		if early := time.Until(earliest.Add(time.Duration(run) * period)); early > 0 {
			t.Errorf("run %d of task %d is %v early", run, id, early)
		}
		return id, nil
	}}
	var err error
	switch a.periodic = kind < 2; kind {
	case 0:
		a.future, err = pool.ScheduleAtFixedRate(background, task, delay, period)
	case 1:
		a.future, err = pool.ScheduleWithFixedDelay(background, task, delay, period)
	default:
		a.future, err = pool.Schedule(background, task, delay)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// audit checks the task's fate, and returns its number of runs.
func (a *appointment) audit(t *testing.T, id int) int32 {
	_, err := a.future.Get(ended())
	runs, others, cancelled := a.runs.Load(), a.otherFates.Load(), a.cancelled.Load()
	ok := settled(a.future) && cancelled <= 1 && (cancelled == 1) == errors.Is(err, context.Canceled)
	if a.periodic {
		ok = ok && err != nil && others <= 1 && runs+others > 0
	} else {
		ok = ok && runs+others == 1 && (runs == 1) == (err == nil)
	}
	if !ok {
		t.Errorf("task %d (periodic: %v) has %d runs, %d other fates, %d cancels and the error %v", id, a.periodic, runs, others, cancelled, err)
	}
	return runs
}
