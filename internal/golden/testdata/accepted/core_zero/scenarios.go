package corezero

import (
	"context"
	"time"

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
	{Name: "one worker serves the queue until it fills", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c", "d")
		s.Finish("a")
		s.Finish("d")
		s.Finish("b", "c")
		d.Close()
	}},
	{Name: "the last worker leaves, and a task brings one back", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a")
		s.Finish("a")
		s.Sleep(time.Minute)
		d.Call(bg, "b")
		s.Finish("b")
		s.Sleep(time.Minute)
		d.Close()
	}},
	{Name: "a task that arrives as the last worker expires runs", Run: func(s *script.Script) {
		// With max 1, either order of the two leaves the same Stats.
		d := start(s, pools.WithWorkers(0, 1))
		for _, name := range []string{"a", "b", "c"} {
			d.Execute(bg, name)
			s.Finish(name)
			time.Sleep(time.Minute)
		}
		d.Close()
	}},
}
