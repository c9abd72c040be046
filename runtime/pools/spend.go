package pools

import (
	"context"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Spend takes weight from the budget that weight.rate gives a pool, for a cost that is known only once a
// run has begun. A negative weight gives some back.
//
// ctx must be that of a run which is under way, or derive from it, and only the pool of that run hears
// of it. With any other ctx, or in a pool without weight.rate, Spend does nothing.
func Spend(ctx context.Context, weight int64) {
	if run, ok := ctx.Value(hidden.SpenderKey{}).(hidden.Spender); ok {
		run.Spend(weight)
	}
}
