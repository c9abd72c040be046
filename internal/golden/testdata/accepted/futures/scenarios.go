package futures

import (
	"context"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

var bg = context.Background()

func start(s *script.Script, opts ...pools.Option) *script.Driver[*WorkFuture] {
	pool, err := NewWorkPool(run, append(opts, s.Logging())...)
	s.Must(err)
	return script.Drive(s, pool)
}

var Scenarios = []script.Scenario{
	{Name: "a future serves any number of callers and calls", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "a", "b", "c")
		d.Get(bg, "a", "a")
		d.Done("a")
		s.Finish("a")
		d.Get(bg, "a")
		s.Fail("b")
		d.Done("b")
		d.Get(bg, "b")
		s.Finish("c")
		d.Close()
		d.Get(bg, "c")
	}},
	{Name: "Get with an ended ctx leaves the task alone", Run: func(s *script.Script) {
		d := start(s)
		ctx, cancel := context.WithCancel(bg)
		d.Submit(bg, "a")
		d.Get(ctx, "a")
		s.Act("cancel the ctx of Get", cancel)
		d.Get(ctx, "a")
		s.Finish("a")
		d.Get(ctx, "a")
		d.Close()
	}},
	{Name: "Cancel frees a queued task's slot at once", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "a", "b", "c", "d")
		d.Get(bg, "c")
		d.Cancel("c")
		d.Cancel("c")
		d.Cancel("b")
		d.Get(bg, "b")
		d.TryExecute(bg, "e", "refused")
		s.Finish("a")
		s.Finish("d")
		s.Finish("e")
		d.Close()
	}},
	{Name: "Cancel on a running task cancels its ctx and waits for nothing", Run: func(s *script.Script) {
		d := start(s)
		d.Submit(bg, "a", "b")
		d.Get(bg, "a")
		d.Cancel("a")
		s.Finish("a")
		d.Cancel("a")
		d.Cancel("b")
		s.GiveUp("b")
		d.Get(bg, "a", "b")
		d.Close()
	}},
	{Name: "Call returns the task's outcome", Run: func(s *script.Script) {
		d := start(s)
		d.Call(bg, "a", "b", "c", "d")
		s.Finish("a")
		s.Fail("b")
		s.Finish("c")
		s.Finish("d")
		d.Close()
	}},
}
