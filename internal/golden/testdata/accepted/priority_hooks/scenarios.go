package priorityhooks

import (
	"context"

	"example.com/downstream/script"
)

var bg = context.Background()

func start(s *script.Script) *script.Driver[*WorkFuture] {
	pool, err := NewWorkPool(&observer{s}, s.Logging())
	s.Must(err)
	return script.Drive(s, pool)
}

var Scenarios = []script.Scenario{
	{Name: "the lowest rank goes first, ties in arrival order, and no failure is silent", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a9", "b2")
		d.Submit(bg, "c1", "d1")
		s.Fail("a9")
		s.Fail("c1")
		s.Panic("d1")
		s.Finish("b2")
		d.Get(bg, "c1", "d1")
		d.Close()
	}},
	{Name: "the reject hook decides when full, and only a cancelled task is dropped", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a1", "b3", "c2")
		d.Submit(bg, "d1", "spilt0")
		d.Get(bg, "spilt0")
		d.Execute(bg, "refused0")
		d.TryExecute(bg, "spilt1")
		d.Cancel("d1")
		d.ShutdownNow()
		d.Execute(bg, "spilt2")
		s.Finish("a1")
	}},
}
