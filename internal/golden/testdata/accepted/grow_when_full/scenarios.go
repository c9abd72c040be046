package growwhenfull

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
	{Name: "a worker beyond core runs the new task ahead of the queue", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c", "d", "e", "refused")
		s.Finish("d")
		s.Finish("a")
		s.Finish("b", "c", "e")
		d.Close()
	}},
	{Name: "workers beyond core leave after keep_alive, the longest idle first", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a", "b", "c", "d", "e")
		s.Finish("a", "d")
		s.Finish("b")
		s.Sleep(10 * time.Second)
		s.Finish("c")
		s.Finish("e")
		s.Sleep(20*time.Second - time.Nanosecond)
		s.Sleep(time.Nanosecond)
		s.Sleep(10 * time.Second)
		s.Sleep(time.Hour)
		d.Execute(bg, "f")
		s.Finish("f")
		d.Close()
	}},
	{Name: "an idle worker beyond core is used before the queue", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(1, 2), pools.WithQueueCapacity(1), pools.WithKeepAlive(time.Second))
		d.Burst(bg, "a", "b", "c", "refused")
		s.Finish("c")
		s.Finish("b")
		d.Execute(bg, "d")
		s.Sleep(time.Minute)
		s.Finish("d")
		s.Sleep(time.Second)
		s.Finish("a")
		d.Close()
	}},
}
