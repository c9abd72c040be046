package scheduledcoalesce

import (
	"context"
	"time"

	"example.com/downstream/script"
)

var bg = context.Background()

// driver takes steps for the object a.
type driver struct {
	*script.Script
	pool *SyncPool
}

func start(s *script.Script) driver {
	pool, err := NewSyncPool(&controller{s, s.Task("a")}, s.Logging())
	s.Must(err)
	s.Watch(pool)
	return driver{s, pool}
}

func (d driver) await(label string, schedule func() (*SyncFuture, error)) {
	d.Do(label, func() string {
		future, err := schedule()
		if err == nil {
			err = future.Get(bg)
		}
		return script.Err(err)
	})
}

func (d driver) schedule(delay time.Duration) {
	d.await("Schedule in "+delay.String()+" and Get", func() (*SyncFuture, error) { return d.pool.Schedule(bg, "a", delay) })
}

func (d driver) execute() {
	d.Do("Execute", func() string { return script.Err(d.pool.Execute(bg, "a")) })
}

func (d driver) close() { d.Do("Close", func() string { return script.Err(d.pool.Close()) }) }

var Scenarios = []script.Scenario{
	{Name: "merged tasks run once, at the earlier time", Run: func(s *script.Script) {
		d := start(s)
		d.schedule(time.Hour)
		d.schedule(time.Minute)
		s.Sleep(time.Minute)
		s.Finish("a")
		d.close()
	}},
	{Name: "events do not shorten a back-off", Run: func(s *script.Script) {
		d := start(s)
		d.execute()
		d.execute()
		s.Fail("a")
		d.execute()
		s.Sleep(time.Second)
		s.Finish("a")
		d.close()
	}},
	{Name: "a periodic task does not merge, and waits for its key", Run: func(s *script.Script) {
		d := start(s)
		d.await("ScheduleAtFixedRate and Get", func() (*SyncFuture, error) {
			return d.pool.ScheduleAtFixedRate(bg, "a", time.Minute, time.Minute)
		})
		d.execute()
		s.Sleep(time.Minute)
		s.Finish("a")
		s.Finish("a")
		d.close()
	}},
}
