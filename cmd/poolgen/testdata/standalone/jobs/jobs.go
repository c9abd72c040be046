// Package jobs imports the copy of the runtime before that exists.
package jobs

import (
	"cmp"
	"context"
	"time"

	"example.com/standalone/internal/poolrt/pools"
)

type Job struct {
	Name string
	Due  time.Time
}

// Rank's Compare panics on nil.
type Rank struct{ N int }

func (r *Rank) Compare(other *Rank) int { return cmp.Compare(r.N, other.N) }

// Level has an order of its own, which its Compare contradicts.
type Level int

func (l Level) Compare(other Level) int { return cmp.Compare(other, l) }

type Conn struct{}

func dial() *Conn { return &Conn{} }

func (*Conn) double(n int) int { return 2 * n }

func double(ctx context.Context, n int) (int, error) { return 2 * n, ctx.Err() }

func doubleAll(batch []int) ([]int, error) {
	var doubled []int
	for _, n := range batch {
		doubled = append(doubled, 2*n)
	}
	return doubled, make(pools.BatchErrors, len(batch))
}

func doubleByForks(s *TreeScope, n int) int {
	if n == 0 {
		return 0
	}
	return 2 + s.Fork(n-1).Join()
}

type hookKey struct{}

// countHooks notes in a run's context how many calls of this hook it descends from.
func countHooks(ctx context.Context, _ int) context.Context {
	calls, _ := ctx.Value(hookKey{}).(int)
	return context.WithValue(ctx, hookKey{}, calls+1)
}

func weigh(n int) int      { return n }
func note(int)             {}
func noteError(int, error) {}
