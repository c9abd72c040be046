// Package contexts shows which calls let a ctx govern the task. Its handler is a method of the task.
package contexts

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
	{Name: "an ended ctx is refused", Run: func(s *script.Script) {
		d := start(s)
		ended, cancel := context.WithCancel(bg)
		cancel()
		d.Execute(ended, "a")
		d.TryExecute(ended, "a")
		d.Submit(ended, "a")
		d.Call(ended, "a")
		d.Close()
	}},
	{Name: "a task of Execute keeps the values of its ctx and outlives it", Run: func(s *script.Script) {
		d := start(s)
		request, cancel := context.WithCancel(script.Tagged(bg, "request-1"))
		d.Execute(request, "a")
		d.TryExecute(request, "b")
		s.Act("cancel the request", cancel)
		s.Finish("a")
		d.ShutdownNow()
		s.Finish("b")
	}},
	{Name: "the ctx of Submit governs the task", Run: func(s *script.Script) {
		d := start(s)
		running, cancelRunning := context.WithCancel(script.Tagged(bg, "request-2"))
		queued, cancelQueued := context.WithCancel(bg)
		d.Submit(running, "a")
		d.Submit(queued, "b")
		d.Submit(bg, "c")
		d.Get(bg, "a")
		s.Act("cancel the ctx of a", cancelRunning)
		// The pool may notice at any time until b's turn, so nothing is observed in between.
		cancelQueued()
		s.GiveUp("a")
		d.Get(bg, "b")
		s.Finish("c")
		d.Close()
	}},
	{Name: "Call withdraws a queued task and waits for a running one", Run: func(s *script.Script) {
		d := start(s)
		ctx, cancel := context.WithTimeout(bg, time.Second)
		defer cancel()
		d.Call(ctx, "a", "b")
		s.Sleep(time.Second)
		s.Finish("a")
		d.Close()
	}},
	{Name: "a deadline ends the wait for room", Run: func(s *script.Script) {
		d := start(s)
		ctx, cancel := context.WithTimeout(bg, time.Second)
		defer cancel()
		d.Burst(bg, "a", "b", "c")
		d.Execute(ctx, "d")
		d.Submit(ctx, "e")
		d.Call(ctx, "f")
		s.Sleep(time.Second)
		d.ShutdownNow()
		s.Finish("a")
	}},
}
