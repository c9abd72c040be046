package forkjoin

import (
	"context"

	"example.com/downstream/script"
)

var bg = context.Background()

func start(s *script.Script) *script.Driver[*TreeFuture] {
	leaves = map[string]script.Task{}
	for _, name := range []string{"r", "q", "io", "a", "b", "c"} {
		leaves[name] = s.Task(name)
	}
	pool, err := NewTreePool(s.Logging())
	s.Must(err)
	return script.Drive(s, pool)
}

var Scenarios = []script.Scenario{
	{Name: "a thief takes the oldest fork, and a joiner helps", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r+a+b")
		for _, name := range []string{"r", "b", "a"} {
			s.Finish(name)
		}
		d.Get(bg, "r+a+b")
		d.Close()
	}},
	{Name: "a parked joiner takes no other root", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r+a", "q")
		d.TryExecute(bg, "c")
		for _, name := range []string{"r", "a", "q"} {
			s.Finish(name)
		}
		d.Close()
	}},
	{Name: "a spare worker stands in during Block", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r", "io", "q")
		for _, name := range []string{"io", "q", "r"} {
			s.Finish(name)
		}
		d.Close()
	}},
	{Name: "a stolen fork's panic reaches the root once", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r+a")
		s.Panic("a")
		s.Finish("r")
		d.Get(bg, "r+a")
		d.Close()
	}},
	{Name: "a failed root skips what has not started and waits for the rest", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r+a+b")
		d.Get(bg, "r+a+b")
		s.Fail("r")
		s.Finish("a")
		d.Close()
	}},
	{Name: "ShutdownNow cancels a root and its forks", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "r+a+b", "q")
		d.ShutdownNow()
		s.Finish("a")
		s.Finish("r")
		d.Get(bg, "r+a+b", "q")
	}},
}
