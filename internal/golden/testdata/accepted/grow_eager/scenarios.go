package groweager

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
	{Name: "workers up to max, then the queue, then the policy", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c", "d", "e")
		s.Finish("b")
		s.Finish("a")
		s.Finish("c", "d", "e")
		s.Sleep(5*time.Second - time.Nanosecond)
		s.Sleep(time.Nanosecond)
		d.Burst(bg, "f", "g", "h", "i")
		s.Finish("f", "g", "h")
		s.Finish("i")
		d.Close()
	}},
	{Name: "an idle worker is used before a new one", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b")
		s.Finish("b")
		d.Execute(bg, "c")
		s.Finish("a", "c")
		d.Close()
	}},
	{Name: "a light load does not keep every worker alive", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a", "b", "c")
		s.Finish("a", "b", "c")
		for _, name := range []string{"d", "e"} {
			s.Sleep(2 * time.Second)
			d.Execute(bg, name)
			s.Finish(name)
		}
		s.Sleep(2 * time.Second)
		d.Close()
	}},
}
