package scheduled

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

var bg = context.Background()

// Job is the task.
type Job func() error

type future interface {
	Get(context.Context) error
	Cancel() bool
}

type pool[F future] interface {
	script.Observable
	Schedule(context.Context, Job, time.Duration) (F, error)
	ScheduleAtFixedRate(context.Context, Job, time.Duration, time.Duration) (F, error)
	ScheduleWithFixedDelay(context.Context, Job, time.Duration, time.Duration) (F, error)
	Close() error
}

var Scenarios = append(stories[*DefaultFuture]("defaults", NewDefaultPool), stories[*JavaFuture]("the other values", NewJavaPool)...)

// story is a pool and its clock.
type story[F future] struct {
	*script.Script
	pool  pool[F]
	epoch time.Time
}

// job does work for each run, and notes the start of the runs that are shown, or of all.
func (s story[F]) job(name string, work func(run int) error, shown ...int) Job {
	var runs atomic.Int32
	return func() error {
		run := int(runs.Add(1))
		if shown == nil || slices.Contains(shown, run) {
			s.Note(fmt.Sprintf("%s: run %03d at %v", name, run, time.Since(s.epoch)))
		}
		return work(run)
	}
}

func (s story[F]) follow(name string) func(F, error) F {
	return func(f F, err error) F {
		s.Must(err)
		s.Do("Get "+name, func() string { return script.Err(f.Get(bg)) })
		return f
	}
}

func (s story[F]) cancel(f F) { s.Do("Cancel", func() string { return fmt.Sprint(f.Cancel()) }) }
func (s story[F]) close()     { s.Do("Close", func() string { return script.Err(s.pool.Close()) }) }

func taking(d time.Duration) func(int) error { return func(int) error { time.Sleep(d); return nil } }

func stories[F future, P pool[F]](settings string, newPool func(...pools.Option) (P, error)) []script.Scenario {
	begin := func(s *script.Script) story[F] {
		pool, err := newPool(s.Logging())
		s.Must(err)
		s.Watch(pool)
		return story[F]{s, pool, time.Now()}
	}
	return []script.Scenario{
		{Name: settings + ": 500 periods of real work do not drift", Run: func(script *script.Script) {
			s := begin(script)
			f := s.follow("rate")(s.pool.ScheduleAtFixedRate(bg, s.job("rate", taking(370*time.Millisecond), 1, 2, 250, 500), time.Second, time.Second))
			s.Sleep(500500 * time.Millisecond)
			s.cancel(f)
			s.close()
		}},
		{Name: settings + ": a stall of 300 periods", Run: func(script *script.Script) {
			s := begin(script)
			stall := func(run int) error {
				if run == 1 {
					time.Sleep(300500 * time.Millisecond)
				}
				return nil
			}
			f := s.follow("rate")(s.pool.ScheduleAtFixedRate(bg, s.job("rate", stall, 1, 2, 3, 301, 302, 303), 0, time.Second))
			s.Sleep(302 * time.Second)
			s.cancel(f)
			s.close()
		}},
		{Name: settings + ": the second run fails", Run: func(script *script.Script) {
			s := begin(script)
			f := s.follow("delay")(s.pool.ScheduleWithFixedDelay(bg, s.job("delay", func(run int) error {
				if time.Sleep(time.Second); run == 2 {
					return errors.New("planned")
				}
				return nil
			}), 0, 2*time.Second))
			s.Sleep(8 * time.Second)
			s.cancel(f)
			s.close()
		}},
		{Name: settings + ": Cancel during a run", Run: func(script *script.Script) {
			s := begin(script)
			f := s.follow("rate")(s.pool.ScheduleAtFixedRate(bg, s.job("rate", taking(3*time.Second)), 0, time.Second))
			s.Sleep(time.Second)
			s.cancel(f)
			s.cancel(f)
			s.Sleep(time.Minute)
			s.close()
		}},
		{Name: settings + ": Close with a delayed and a periodic task waiting", Run: func(script *script.Script) {
			s := begin(script)
			s.follow("once")(s.pool.Schedule(bg, s.job("once", taking(0)), 90*time.Minute))
			f := s.follow("rate")(s.pool.ScheduleAtFixedRate(bg, s.job("rate", taking(0)), time.Hour, time.Hour))
			s.close()
			s.Sleep(2 * time.Hour)
			s.cancel(f)
		}},
	}
}
