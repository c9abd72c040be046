//go:build withpools

package contract

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/variant"
	"github.com/poolgen/poolgen/runtime/pools"
)

// fate is how a task ends.
type fate int

const (
	succeeds fate = iota
	errs
	panics
)

// node is one task of a random tree.
type node struct {
	id       int
	parent   *node
	children []*node
	joins    []int   // the children that it joins, in that order
	eagerly  int     // a child that it joins straight after forking it, if there is one
	pair     []*node // none, or two more children, which it gives to Both once it has forked the rest
	blocks   bool
	forgives bool // it goes on when a child fails
	fate     fate
	trigger  func() // called as it starts, if set

	runs atomic.Int32
}

type nodeError int

func (nodeError) Error() string { return "a node failed" }

// outcome is a task's result, or which node failed and how.
type outcome struct {
	sum, culprit int
	fate         fate
}

func grow(random *rand.Rand, nodes *[]*node, budget int, v Variant) *node {
	n := &node{id: len(*nodes) + 1, eagerly: random.IntN(8), blocks: random.IntN(40) == 0, forgives: random.IntN(3) > 0}
	*nodes = append(*nodes, n)
	if roll := random.IntN(150); roll == 0 {
		n.fate = panics
	} else if roll < 4 && !v.NoError {
		n.fate = errs
	}
	if budget > 2 && random.IntN(2) == 0 {
		for range 2 {
			share := 1 + random.IntN(budget/2)
			budget -= share
			n.pair = append(n.pair, grow(random, nodes, share, v))
		}
	}
	width := 1 + random.IntN(6)
	if random.IntN(10) == 0 {
		width = 300 // enough for the deque to remove its holes
	}
	for budget > 1 {
		share := min(budget-1, 1+random.IntN(budget/width+1))
		budget -= share
		n.children = append(n.children, grow(random, nodes, share, v))
	}
	for _, child := range slices.Concat(n.pair, n.children) {
		child.parent = n
	}
	for _, i := range random.Perm(len(n.children)) {
		if i != n.eagerly && random.IntN(6) > 0 {
			n.joins = append(n.joins, i)
		}
	}
	return n
}

// evaluate is the task's logic. fork starts a child, and returns what joins it.
func (n *node) evaluate(fork func(*node) func() outcome, both func(a, b *node) outcome) outcome {
	sum := n.id
	joins := make([]func() outcome, len(n.children))
	for i, child := range n.children {
		if joins[i] = fork(child); i != n.eagerly {
			continue
		}
		o := joins[i]()
		if sum = 3*sum + o.sum + o.culprit; o.fate != succeeds && !n.forgives {
			return o
		}
	}
	if n.pair != nil {
		o := both(n.pair[0], n.pair[1])
		if sum = 3*sum + o.sum + o.culprit; o.fate != succeeds && !n.forgives {
			return o
		}
	}
	for _, i := range n.joins {
		o := joins[i]()
		if sum = 3*sum + o.sum + o.culprit; o.fate != succeeds && !n.forgives {
			return o
		}
	}
	if n.fate != succeeds {
		return outcome{culprit: n.id, fate: n.fate}
	}
	return outcome{sum: sum}
}

// sequential is the oracle.
func (n *node) sequential() outcome {
	joined := map[*node]bool{}
	own := n.evaluate(func(child *node) func() outcome {
		return func() outcome { joined[child] = true; return child.sequential() }
	}, func(a, b *node) outcome {
		first := a.sequential()
		if first.fate != succeeds {
			return first
		}
		second := b.sequential()
		if second.fate == succeeds {
			second.sum += 2 * first.sum
		}
		return second
	})
	for _, child := range n.children {
		if own.fate == succeeds && !joined[child] {
			if o := child.sequential(); o.fate != succeeds {
				return o
			}
		}
	}
	return own
}

func outcomeOf(sum int, err error) outcome {
	if err == nil {
		return outcome{sum: sum}
	}
	culprit, _ := errors.AsType[nodeError](err)
	if _, panicked := errors.AsType[*pools.PanicError](err); panicked {
		return outcome{culprit: int(culprit), fate: panics}
	}
	return outcome{culprit: int(culprit), fate: errs}
}

// descendsFrom reports whether n is ancestor, or beneath it.
func (n *node) descendsFrom(ancestor *node) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

// joinAudit checks that a worker which is in a Join or Both starts only what that waits for, or a descendant.
type joinAudit struct {
	t       *testing.T
	mu      sync.Mutex
	awaited map[variant.Worker][]*node // by the innermost Join or Both
}

// await notes that w waits for nodes, and returns what undoes that.
func (a *joinAudit) await(w variant.Worker, nodes ...*node) (undo func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	outer := a.awaited[w]
	a.awaited[w] = nodes
	return func() { a.await(w, outer...) }
}

func (a *joinAudit) start(w variant.Worker, n *node) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if awaited := a.awaited[w]; len(awaited) > 0 && !slices.ContainsFunc(awaited, n.descendsFrom) {
		a.t.Errorf("a worker that waits for node %d has started node %d", awaited[0].id, n.id)
	}
}

// task runs the node in a pool, and counts itself in live meanwhile.
func (n *node) task(live *atomic.Int32, audit *joinAudit) Task {
	return split(func(s Scope) (int, error) {
		n.runs.Add(1)
		audit.start(s.Worker, n)
		live.Add(1)
		defer live.Add(-1)
		if n.trigger != nil {
			n.trigger()
		}
		if n.blocks {
			s.Block(runtime.Gosched)
		}
		o := n.evaluate(func(child *node) func() outcome {
			join := s.Fork(child.task(live, audit))
			return func() (o outcome) {
				defer audit.await(s.Worker, child)()
				defer func() {
					if value := recover(); value != nil {
						o = outcomeOf(0, value.(*pools.PanicError))
					}
				}()
				return outcomeOf(join())
			}
		}, func(a, b *node) (o outcome) {
			defer audit.await(s.Worker, a, b)()
			defer func() {
				if value := recover(); value != nil {
					o = outcomeOf(0, &pools.PanicError{Value: value})
				}
			}()
			first, second, err := s.Both(a.enclosed(live, audit), b.enclosed(live, audit))
			return outcomeOf(2*first+second, err)
		})
		switch o.fate {
		case panics:
			panic(nodeError(o.culprit))
		case errs:
			return 0, nodeError(o.culprit)
		}
		return o.sum, nil
	})
}

// enclosed is task for Both. A plain call that panics would leave its unjoined forks to the caller, so
// such a node gets a fork of its own.
func (n *node) enclosed(live *atomic.Int32, audit *joinAudit) Task {
	if n.sequential().fate != panics {
		return n.task(live, audit)
	}
	return split(func(s Scope) (int, error) { return s.Fork(n.task(live, audit))() })
}

// This runs outside a bubble, on the real scheduler.
func TestRandomTreesAgreeWithASequentialEvaluation(t *testing.T) {
	chosen := forkers()
	needPool(t, len(chosen) > 0)
	eachSeed(t, 25*len(chosen), func(t *testing.T, seed uint64) (tasks int) {
		random, subject := rand.New(rand.NewPCG(seed, 0)), chosen[seed%uint64(len(chosen))]
		workers := 1 + random.IntN(6)
		pool, err := subject.New(&variant.Probe{On: func(Event) error { return nil }},
			[]pools.Option{pools.WithWorkers(workers, workers), pools.WithLogger(slog.New(slog.DiscardHandler))})
		if err != nil {
			t.Fatal(err)
		}
		audit := &joinAudit{t: t, awaited: map[variant.Worker][]*node{}}
		var callers sync.WaitGroup
		for range 1 + random.IntN(4) {
			var nodes []*node
			root := grow(random, &nodes, 1+random.IntN(600), subject.Variant)
			tasks += len(nodes)
			ctx, cancel := context.WithCancel(background)
			switch meddler := nodes[random.IntN(len(nodes))]; random.IntN(20) {
			case 0, 1:
				meddler.trigger = cancel
			case 2:
				meddler.trigger = func() { _ = pool.Shutdown(ended()) }
			case 3:
				meddler.trigger = func() { pool.ShutdownNow() }
			}
			callers.Go(func() {
				defer cancel()
				var live atomic.Int32
				got := outcomeOf(pool.Call(ctx, root.task(&live, audit)))
				// Without an error result, forks run whatever becomes of the context.
				cutOff := root.runs.Load() == 0 || !subject.NoError && (ctx.Err() != nil || pool.State() >= pools.Stop)
				if got.fate != succeeds {
					got.sum = 0
				}
				excused := cutOff && (ctx.Err() != nil || pool.State() != pools.Running)
				if want := root.sequential(); got != want && !excused {
					t.Errorf("%v: got %+v, want %+v", subject, got, want)
				}
				for _, n := range nodes {
					if n.runs.Load() > 1 || live.Load() != 0 {
						t.Errorf("%v: node %d ran %d times, and %d still run", subject, n.id, n.runs.Load(), live.Load())
					}
				}
			})
		}
		callers.Wait()
		// A root may succeed although a fork that its parent had abandoned panicked.
		err = pool.Close()
		_, panicked := errors.AsType[*pools.PanicError](err)
		if err != nil && (!panicked || outerHooks(subject.Variant)) || !balanced(pool.Stats()) {
			t.Errorf("Close returned %v with %+v", err, pool.Stats())
		}
		return tasks
	})
}
