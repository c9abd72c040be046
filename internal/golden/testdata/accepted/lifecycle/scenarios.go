package lifecycle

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
	{Name: "Shutdown refuses new tasks and drains the queue", Run: func(s *script.Script) {
		d := start(s)
		d.Execute(bg, "a", "b", "c")
		d.Submit(bg, "d")
		d.Call(bg, "e")
		d.Execute(bg, "blocked")
		d.AwaitTermination(bg)
		d.Shutdown(bg)
		d.Close()
		d.Execute(bg, "late")
		d.TryExecute(bg, "late")
		d.Submit(bg, "late")
		d.Call(bg, "late")
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			s.Finish(name)
		}
		d.Get(bg, "d")
	}},
	{Name: "ShutdownNow cancels running tasks and hands back the queue", Run: func(s *script.Script) {
		d := start(s, pools.WithQueueCapacity(4))
		d.Execute(bg, "a")
		d.Submit(bg, "b", "c", "cancelled")
		d.Execute(bg, "d")
		d.Cancel("cancelled")
		d.Call(bg, "e")
		d.Submit(bg, "f", "blocked")
		d.Get(bg, "b", "c")
		d.ShutdownNow()
		d.ShutdownNow()
		d.Get(bg, "f")
		d.Cancel("f")
		d.AwaitTermination(bg)
		s.Finish("a")
		s.GiveUp("b")
	}},
	{Name: "a Shutdown that times out goes on draining, until ShutdownNow", Run: func(s *script.Script) {
		d := start(s, pools.WithWorkers(1, 1))
		d.Burst(bg, "a", "b", "c", "d")
		first, cancelFirst := context.WithTimeout(bg, time.Second)
		defer cancelFirst()
		d.Shutdown(first)
		s.Sleep(time.Second)
		s.Finish("a")
		second, cancelSecond := context.WithTimeout(bg, time.Second)
		defer cancelSecond()
		d.AwaitTermination(second)
		s.Sleep(time.Second)
		d.ShutdownNow()
		d.Shutdown(bg)
		s.Finish("b")
	}},
	{Name: "an ended ctx only begins the shutdown", Run: func(s *script.Script) {
		d := start(s)
		ended, cancel := context.WithCancel(bg)
		cancel()
		d.Burst(bg, "a", "b", "c")
		d.Shutdown(ended)
		s.Finish("a", "b")
		s.Finish("c")
	}},
	{Name: "idle workers leave at shutdown", Run: func(s *script.Script) {
		d := start(s)
		d.Burst(bg, "a", "b")
		s.Finish("a", "b")
		d.Close()
	}},
	{Name: "an unused pool terminates at once, and the calls may repeat", Run: func(s *script.Script) {
		d := start(s)
		d.Close()
		d.Close()
		d.Shutdown(bg)
		d.ShutdownNow()
		d.AwaitTermination(bg)
	}},
	{Name: "tasks on their way to idle workers are run, not handed back", Run: func(s *script.Script) {
		pool, err := NewWorkPool(s.Logging())
		s.Must(err)
		d := script.Drive(s, pool)
		d.Burst(bg, "a", "b")
		s.Finish("a", "b")
		tasks := []script.Task{s.Task("c"), s.Task("d"), s.Task("e")}
		s.Do("Execute c d e, then ShutdownNow", func() string {
			for _, task := range tasks {
				s.Note("Execute " + task.Name + ": " + script.Err(pool.Execute(bg, task)))
			}
			for _, task := range pool.ShutdownNow() {
				s.Note(task.Name + " is handed back")
			}
			return "ok"
		})
		s.Finish("c", "d")
	}},
}
