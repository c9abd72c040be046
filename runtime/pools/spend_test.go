package pools_test

import (
	"context"
	"slices"
	"testing"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// ledger is a hidden.Spender that lists what it hears.
type ledger []int64

func (l *ledger) Spend(weight int64) { *l = append(*l, weight) }

func TestSpendTellsOnlyTheInnermostRun(t *testing.T) {
	var outer, inner ledger
	ctx := context.WithValue(t.Context(), hidden.SpenderKey{}, &outer)
	ctx = context.WithValue(ctx, hidden.SpenderKey{}, &inner)
	pools.Spend(ctx, 5)
	pools.Spend(context.WithoutCancel(ctx), -2)
	if len(outer) > 0 || !slices.Equal(inner, ledger{5, -2}) {
		t.Errorf("the outer run heard %v and the inner %v, want nothing and [5 -2]", outer, inner)
	}
}

func TestSpendOutsideAPoolDoesNotPanic(t *testing.T) { pools.Spend(t.Context(), 1) }
