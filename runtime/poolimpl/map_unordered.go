package poolimpl

import (
	"context"
	"iter"
	"sync"

	"github.com/poolgen/poolgen/runtime/pools"
)

// MapUnordered is Map in the order in which the tasks finish.
func (b Bulk[T, R]) MapUnordered(ctx context.Context, tasks iter.Seq[T], window int) iter.Seq2[pools.Item[T, R], error] {
	window = b.window(window)
	return func(yield func(pools.Item[T, R], error) bool) {
		u := &unordered[T, R]{
			bulk: b, batch: b.newBatch(ctx, nil), yield: yield,
			open: map[*promise]outstanding[T, R]{}, news: make(chan struct{}, 1),
		}
		u.batch.listener = u.hear
		// Deferred, so that not even a panic in the loop's body leaves a task running.
		defer func() {
			u.batch.cancel(nil)
			joinAll(u.batch, u.tickets())
		}()

		index := 0
		for task := range tasks {
			t, ok := b.submitMapped(u.batch, task)
			if !ok {
				u.cutOff = true
				break
			}
			if u.open[&t.promise] = (outstanding[T, R]{t, index, task}); t.owner == nil {
				u.hear(&t.promise) // of which the pool knows nothing
			}
			if index++; !u.yieldDownTo(window - 1) {
				return
			}
			if u.cutOff {
				break
			}
		}
		if u.yieldDownTo(0) {
			yieldEnd(ctx, yield, u.cutOff)
		}
	}
}

// outstanding is a task whose outcome has yet to be yielded.
type outstanding[T, R any] struct {
	ticket[R]
	index int
	task  T
}

func (o outstanding[T, R]) item() pools.Item[T, R] {
	return pools.Item[T, R]{Index: o.index, Task: o.task, Result: o.Result}
}

// unordered is one iteration over a MapUnordered.
type unordered[T, R any] struct {
	bulk      Bulk[T, R]
	batch     *batch
	yield     func(pools.Item[T, R], error) bool
	open      map[*promise]outstanding[T, R]
	cutOff    bool
	cancelled bool // the open tasks have been, since batch ended

	news     chan struct{} // has a token once finished has grown
	mu       sync.Mutex
	finished []*promise // oldest first
}

func (u *unordered[T, R]) hear(p *promise) {
	u.mu.Lock()
	u.finished = append(u.finished, p)
	u.mu.Unlock()
	select {
	case u.news <- struct{}{}:
	default:
	}
}

// nextFinished returns nil if there is none.
func (u *unordered[T, R]) nextFinished() (p *promise) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.finished) > 0 {
		p, u.finished[0] = u.finished[0], nil
		u.finished = u.finished[1:]
	}
	return p
}

// yieldDownTo is that of a mapping.
func (u *unordered[T, R]) yieldDownTo(limit int) bool {
	for {
		p := u.nextFinished()
		if p == nil {
			if len(u.open) <= limit {
				return true
			}
			u.awaitNews()
			continue
		}
		o := u.open[p]
		p.join()
		delete(u.open, p)
		if p.cutOff {
			u.cutOff = true
		} else if !u.yield(o.item(), p.err) {
			return false
		}
	}
}

func (u *unordered[T, R]) awaitNews() {
	defer u.bulk.flush()()
	if u.cancelled {
		<-u.news
	} else if await(u.batch, u.news) != nil {
		// The queued ones need not wait for their turn to be dropped.
		u.cancelled = true
		cancelAll(u.tickets())
	}
}

func (u *unordered[T, R]) tickets() []ticket[R] {
	tickets := make([]ticket[R], 0, len(u.open))
	for _, o := range u.open {
		tickets = append(tickets, o.ticket)
	}
	return tickets
}
