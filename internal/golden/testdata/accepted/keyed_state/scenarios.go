package keyedstate

import (
	"context"

	"example.com/downstream/script"
	"github.com/poolgen/poolgen/runtime/pools"
)

var bg = context.Background()

func start(s *script.Script, opts ...pools.Option) (*script.Driver[*WorkFuture], *dialer) {
	network := &dialer{script: s}
	pool, err := NewWorkPool(network, append(opts, s.Logging())...)
	s.Must(err)
	return script.Drive(s, pool), network
}

var Scenarios = []script.Scenario{
	{Name: "at capacity a taken key is refused, and a free one gets a worker", Run: func(s *script.Script) {
		d, _ := start(s)
		d.Burst(bg, "a1", "a2", "a3", "a4", "a5")
		d.Execute(bg, "b1", "c1")
		s.Finish("b1")
		s.Finish("a1")
		s.Fail("a2")
		s.Finish("a3")
		s.Finish("a4")
		d.Close()
	}},
	{Name: "a task waits only for its key and a worker, and the rest come back in order", Run: func(s *script.Script) {
		d, _ := start(s)
		d.Burst(bg, "a1", "b1", "a2", "c1", "b2")
		s.Finish("b1")
		d.Execute(bg, "a3")
		d.ShutdownNow()
		s.Finish("a1", "c1")
	}},
	{Name: "a worker that could not start tries again before each task", Run: func(s *script.Script) {
		d, network := start(s, pools.WithWorkers(1, 1))
		s.Act("the network goes down", func() { network.down.Store(true) })
		d.Call(bg, "a1")
		s.Act("the network comes back", func() { network.down.Store(false) })
		d.Call(bg, "a2")
		s.Finish("a2")
		d.Close()
	}},
}
