package failures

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
	{Name: "a failure that no caller sees is logged, and the next task runs", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a", "b", "c", "d", "e")
		s.Fail("a")
		s.Panic("b")
		s.Panic("c")
		s.Goexit("d")
		s.Finish("e")
		d.Close()
	}},
	{Name: "a future delivers each failure, and only a panic is also logged", Run: func(s *script.Script) {
		d := start(s, pools.WithName("renamed"))
		d.Submit(bg, "a", "b", "c", "d")
		d.Get(bg, "a", "b", "c", "d")
		s.Fail("a")
		s.Panic("b")
		s.PanicWith("c", context.DeadlineExceeded)
		s.Goexit("d")
		d.Close()
	}},
	{Name: "the pool keeps its size", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(2, 2))
		d.Call(bg, "a", "b")
		s.Goexit("a")
		s.Panic("b")
		d.Burst(bg, "c", "d", "e")
		s.Finish("c", "d")
		s.Finish("e")
		d.Close()
	}},
	{Name: "Goexit during the drain loses no task", Run: func(s *script.Script) {
		d := start(s)
		d.Call(bg, "a", "b", "c")
		d.Close()
		s.Goexit("a")
		s.Panic("b")
		s.Goexit("c")
	}},
}
