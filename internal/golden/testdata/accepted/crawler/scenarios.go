package crawler

import (
	"context"
	"time"

	"example.com/downstream/script"
)

var bg = context.Background()

func start(s *script.Script) (*script.Driver[*FetchFuture], *FetchPool) {
	pool, err := NewFetchPool(&crawler{s}, s.Logging())
	s.Must(err)
	return script.Drive(s, pool), pool
}

var Scenarios = []script.Scenario{
	{Name: "a host's rate and concurrency hold up no other host", Run: func(s *script.Script) {
		d, _ := start(s)
		d.Burst(bg, "a1", "a2", "a3", "b1")
		s.Sleep(200 * time.Millisecond)
		s.Sleep(time.Second)
		s.Finish("a1")
		s.Finish("a2", "a3", "b1")
		d.Close()
	}},
	{Name: "only the last failure reaches the future", Run: func(s *script.Script) {
		d, _ := start(s)
		d.Call(bg, "a1")
		s.Fail("a1")
		s.Sleep(time.Second)
		s.Fail("a1")
		d.Close()
	}},
	{Name: "a shutdown lifts the pool's pause, and not a host's", Run: func(s *script.Script) {
		d, pool := start(s)
		s.Act("Pause", pool.Pause)
		s.Act("PauseKey a for 1m", func() { pool.PauseKey('a', time.Minute) })
		d.Burst(bg, "a1", "b1")
		d.Close()
		s.Finish("b1")
		s.Sleep(time.Minute)
		s.Finish("a1")
	}},
}
