// Package cachedcallerruns runs functions on at most two workers, and beyond that in the caller.
package cachedcallerruns

import (
	"context"
	"time"

	"example.com/downstream/script"
)

var bg = context.Background()

// start returns a pool, and a function that takes an Execute step for each task.
func start(s *script.Script) (*WorkPool, func(names ...string)) {
	pool, err := NewWorkPool(s.Logging())
	s.Must(err)
	s.Watch(pool)
	return pool, func(names ...string) {
		for _, name := range names {
			task := s.Task(name).Run
			s.Do("Execute "+name, func() string { return script.Err(pool.Execute(bg, task)) })
		}
	}
}

var Scenarios = []script.Scenario{
	{Name: "an idle worker is reused, and leaves after a minute", Run: func(s *script.Script) {
		pool, execute := start(s)
		execute("a")
		s.Finish("a")
		execute("b", "c")
		s.Finish("b")
		s.Sleep(30 * time.Second)
		s.Finish("c")
		s.Sleep(30 * time.Second)
		s.Sleep(30 * time.Second)
		s.Do("Close", func() string { return script.Err(pool.Close()) })
	}},
	{Name: "the caller runs what no worker can, and termination waits for it", Run: func(s *script.Script) {
		pool, execute := start(s)
		execute("a", "b", "c")
		s.Fail("c")
		refused, d := s.Task("refused").Run, s.Task("d").Run
		s.Do("TryExecute refused", func() string { return script.Err(pool.TryExecute(bg, refused)) })
		s.Do("Call d", func() string { return script.Outcome(pool.Call(bg, d)) })
		s.Do("Close", func() string { return script.Err(pool.Close()) })
		execute("late")
		s.Finish("a", "b")
		s.Finish("d")
	}},
}
