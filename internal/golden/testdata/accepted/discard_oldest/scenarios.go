// Package discardoldest keeps the newest tasks and limits each run. Its handler goes to the constructor.
package discardoldest

import (
	"context"
	"time"

	"example.com/downstream/script"
)

var bg = context.Background()

// start returns a pool, and a function that takes an Execute step for each task.
func start(s *script.Script) (*WorkPool, func(names ...string)) {
	pool, err := NewWorkPool(func(ctx context.Context, task script.Task) error {
		_, err := task.Run(ctx)
		return err
	}, s.Logging())
	s.Must(err)
	s.Watch(pool)
	return pool, func(names ...string) {
		for _, name := range names {
			task := s.Task(name)
			s.Do("Execute "+name, func() string { return script.Err(pool.Execute(bg, task)) })
		}
	}
}

var Scenarios = []script.Scenario{
	{Name: "a new task evicts the head of the queue, except through TryExecute or after a shutdown", Run: func(s *script.Script) {
		pool, execute := start(s)
		b, refused := s.Task("b"), s.Task("refused")
		execute("a")
		s.Do("Call b", func() string { return script.Err(pool.Call(bg, b)) })
		execute("c", "d", "e")
		s.Do("TryExecute refused", func() string { return script.Err(pool.TryExecute(bg, refused)) })
		s.Do("Close", func() string { return script.Err(pool.Close()) })
		execute("late")
		s.Finish("a")
		s.Finish("d")
		s.Finish("e")
	}},
	{Name: "the timeout counts from the start of each run", Run: func(s *script.Script) {
		pool, execute := start(s)
		execute("a", "b")
		s.Sleep(5 * time.Second)
		s.GiveUp("a")
		s.Sleep(4 * time.Second)
		s.Sleep(time.Second)
		s.Finish("b")
		s.Do("Close", func() string { return script.Err(pool.Close()) })
	}},
}
