//go:build withpools

package main

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// The nested walk visits a tree whose nodes are numbered level by level. Each node runs its task and
// then starts its children.
const childrenPerNode = 8

var nested = workload{name: "nested", unit: "ns per node", mostRounds: 7, onlyByName: true,
	cells: []cell{
		{label: "tiny tasks, W2", tasks: 1 << 16, workers: 2},
		{label: "20 µs, W2", tasks: 1 << 14, workers: 2, load: &load{compute: 20 * time.Microsecond}},
	},
	contenders: []contender{
		{"poolgen, `Execute` and `Close`", walking(walkByExecute)},
		{"poolgen, `InvokeAll` in each node", walking(walkByInvokeAll)},
		{"goroutine per node, with a semaphore", walking(walkByGoroutines)},
	},
}

// walking times a walk, which returns how many nodes it has visited.
func walking(walk func(cell) (int64, error)) func(cell) (float64, error) {
	return func(c cell) (float64, error) {
		milliseconds, err := timeAndCheck(int64(c.tasks), func() (int64, error) { return walk(c) })
		return milliseconds * 1e6 / float64(c.tasks), err
	}
}

func (c cell) childrenOf(parent task) []task {
	var children []task
	first := parent.id*childrenPerNode + 1
	for id := first; id < min(first+childrenPerNode, int64(c.tasks)); id++ {
		children = append(children, task{id, c.load})
	}
	return children
}

func walkByExecute(c cell) (int64, error) {
	var p *walkingPool
	var visited atomic.Int64
	p, err := newWalkingPool(func(ctx context.Context, t task) (int64, error) {
		runTask(t)
		visited.Add(1)
		_, err := p.ExecuteBatch(ctx, c.childrenOf(t))
		return 0, err
	}, sized(c.workers, slots)...)
	if err != nil {
		return 0, err
	}
	err = p.Execute(background, task{0, c.load})
	err = errors.Join(err, p.Close())
	return visited.Load(), err
}

func walkByInvokeAll(c cell) (int64, error) {
	var p *walkingPool
	p, err := newWalkingPool(func(ctx context.Context, t task) (int64, error) {
		runTask(t)
		counts, err := p.InvokeAll(ctx, c.childrenOf(t))
		visited := int64(1)
		for _, count := range counts {
			visited += count
		}
		return visited, err
	}, sized(c.workers, slots)...)
	if err != nil {
		return 0, err
	}
	visited, err := p.Call(background, task{0, c.load})
	return visited, errors.Join(err, p.Close())
}

// walkByGoroutines gives up the semaphore before it waits for the children, as it must to finish.
func walkByGoroutines(c cell) (int64, error) {
	semaphore := make(chan struct{}, c.workers)
	var visited atomic.Int64
	var visit func(task)
	visit = func(t task) {
		semaphore <- struct{}{}
		runTask(t)
		visited.Add(1)
		<-semaphore
		var children sync.WaitGroup
		for _, child := range c.childrenOf(t) {
			children.Go(func() { visit(child) })
		}
		children.Wait()
	}
	visit(task{0, c.load})
	return visited.Load(), nil
}
