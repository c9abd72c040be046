package block

import (
	"context"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

var bg = context.Background()

func start(s *script.Script, opts ...pools.Option) *script.Driver[*WorkFuture] {
	pool, err := NewWorkPool(append(opts, s.Logging())...)
	s.Must(err)
	return script.Drive(s, pool)
}

var Scenarios = []script.Scenario{
	{Name: "workers, then the queue, then blocked submitters in arrival order", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c", "d", "e", "f")
		d.TryExecute(bg, "refused")
		d.Submit(bg, "g")
		for _, name := range []string{"b", "a", "c", "d", "e", "f", "g"} {
			s.Finish(name)
		}
		d.Get(bg, "g")
		d.Close()
	}},
	{Name: "a blocked submitter that gives up loses its place", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(1, 1), pools.WithQueueCapacity(1))
		impatient, cancel := context.WithCancel(bg)
		d.Execute(bg, "a", "b", "c")
		d.Execute(impatient, "gone")
		d.Execute(bg, "d")
		s.Act("cancel the ctx of gone", cancel)
		for _, name := range []string{"a", "b", "c", "d"} {
			s.Finish(name)
		}
		d.Close()
	}},
	{Name: "an idle worker wakes for a task", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(1, 1))
		for _, name := range []string{"a", "b", "c"} {
			d.TryExecute(bg, name)
			s.Finish(name)
		}
		d.Close()
	}},
	{Name: "a burst wakes every idle worker, though no task returns", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(6, 6))
		for _, names := range [][]string{
			{"a1", "a2", "a3", "a4", "a5", "a6"},
			{"b1", "b2", "b3", "b4", "b5", "b6"},
			{"c1", "c2", "c3"},
			{"d1", "d2", "d3", "d4", "d5", "d6"},
		} {
			d.Burst(bg, names...)
			s.Finish(names...)
		}
		d.Close()
	}},
}
