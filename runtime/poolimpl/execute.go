package poolimpl

import (
	"context"

	"github.com/poolgen/poolgen/runtime/pools"
)

// admissionsPerLock is how many tasks ExecuteAll admits before it releases the lock, so that workers get a
// turn.
const admissionsPerLock = 256

// ExecuteAll admits count tasks in order, and returns how many came before the first error.
// place runs under the lock, admits some of those from n up to end, and returns how many.
// submit is Execute for one that place had no room for.
func (l *Lifecycle) ExecuteAll(ctx context.Context, count int, place func(n, end int) int, submit func(n int) error) (n int, err error) {
	for n < count {
		err := ctx.Err()
		l.Lock()
		fits := err == nil && l.State() == pools.Running && l.blocked.Len() == 0
		end := min(n+admissionsPerLock, count)
		for fits && n < end {
			placed := place(n, end)
			n += placed
			fits = placed > 0
		}
		l.wakeThenUnlock()
		if n < count {
			if err := submit(n); err != nil {
				return n, err
			}
			n++
		}
	}
	return n, nil
}
