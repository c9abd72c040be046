package main

import (
	"math"
	"math/rand/v2"
	"time"
)

// startArrivals offers tasks to p whether or not it keeps up. Their number a second swings by a
// quarter around the given mean. A full pool refuses them, so its capacity bounds the memory.
func (d *demo) startArrivals(p pool, perSecond float64, next func() task) {
	// Each pool gets a period of its own, so that the charts do not move in step.
	period := time.Minute + rand.N(time.Minute)
	start := time.Now()
	d.load.Go(func() {
		for {
			angle := 2 * math.Pi * time.Since(start).Seconds() / period.Seconds()
			rate := perSecond * (1 + math.Sin(angle)/4)
			gap := time.Duration(float64(time.Second) / rate)
			if sleep(d.ctx, around(gap)) != nil {
				return
			}
			_ = p.TryExecute(d.ctx, next()) // the page reports refusals
		}
	})
}

// startClients starts n callers, each of which rests for about the given time, submits a task, waits
// for it and begins again. However slow p is, it never has more than n tasks.
func (d *demo) startClients(p pool, n int, rest time.Duration, next func() task) {
	for range n {
		d.load.Go(func() {
			for sleep(d.ctx, rand.N(2*rest)) == nil {
				_ = p.Call(d.ctx, next()) // the page reports failures
			}
		})
	}
}
