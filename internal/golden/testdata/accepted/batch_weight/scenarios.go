package batchweight

import (
	"context"
	"time"

	"example.com/downstream/script"
)

var bg = context.Background()

func start(s *script.Script) *script.Driver[*StoreFuture] {
	pool, err := NewStorePool(&store{s}, s.Logging())
	s.Must(err)
	return script.Drive(s, pool)
}

var Scenarios = []script.Scenario{
	{Name: "a full batch starts at once, and each task has its own outcome", Run: func(s *script.Script) {
		d := start(s)
		d.Call(bg, "a", "b", "c")
		s.Finish("a")
		s.Fail("b")
		s.Finish("c")
		d.Close()
	}},
	{Name: "a batch that does not fill starts after its wait, or at a shutdown", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a")
		s.Sleep(50 * time.Millisecond)
		s.Finish("a")
		d.Execute(bg, "b")
		d.Close()
		s.Finish("b")
	}},
	{Name: "weight bounds a batch and the pool", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "elevenbytes", "four", "vier")
		d.TryExecute(bg, "six")
		d.Execute(bg, "ten")
		s.Finish("four")
		s.Finish("vier")
		d.ShutdownNow()
	}},
}
