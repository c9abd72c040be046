package abort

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
	{Name: "every call is refused while the pool is full", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c", "refused")
		d.TryExecute(bg, "refused")
		d.Submit(bg, "refused")
		d.Call(bg, "refused")
		s.Finish("a")
		d.Execute(bg, "d", "refused")
		s.Finish("b")
		s.Finish("c", "d")
		d.Close()
	}},
	{Name: "a task for a new or idle worker takes no slot", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a", "b", "c", "refused")
		s.Finish("a", "b")
		s.Finish("c")
		d.Burst(bg, "d", "e", "f", "refused")
		s.Finish("d", "e")
		s.Finish("f")
		d.Close()
	}},
	{Name: "the capacity is exact and the order holds as the ring wraps", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(1, 1), pools.WithQueueCapacity(3))
		d.Burst(bg, "a", "b", "c", "d", "refused")
		s.Finish("a")
		s.Finish("b")
		d.Burst(bg, "e", "f", "refused")
		s.Finish("c")
		s.Finish("d")
		s.Finish("e")
		d.Burst(bg, "g", "h", "i", "refused")
		s.Finish("f")
		s.Finish("g")
		d.Burst(bg, "j", "k", "refused")
		d.ShutdownNow()
		s.Finish("h")
	}},
}
