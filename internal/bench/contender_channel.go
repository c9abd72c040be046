package main

import "sync"

// tinyChannel is the pool that one writes by hand, at its fastest: a plain send and
// a direct call, with no select on a context, no recover and no counters.
type tinyChannel struct {
	tasks   chan task
	workers sync.WaitGroup
}

func startTinyChannel(workers int) (pool, error) {
	c := &tinyChannel{tasks: make(chan task, tinySlots)}
	for range workers {
		c.workers.Go(func() {
			for t := range c.tasks {
				runTiny(t)
			}
		})
	}
	return c, nil
}

func (c *tinyChannel) produce(s span) error {
	for id := s.first; id < s.end; id++ {
		c.tasks <- task{id, s.tally}
	}
	return nil
}

func (c *tinyChannel) finish() error {
	close(c.tasks)
	c.workers.Wait()
	return nil
}
