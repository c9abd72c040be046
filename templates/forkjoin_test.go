package templates

import (
	"testing"

	"github.com/poolgen/poolgen/runtime/poolimpl"
)

// A worker that was woken for such a root would find none, and wake itself again as it parks.
func TestNoWorkerIsWokenForRootsThatShutdownNowHasSetAside(t *testing.T) {
	forEachVariant(t, Options.ForkJoin, func(t *testing.T, f *fixture) {
		f.base.Lock()
		defer f.base.Unlock()
		f.enqueueLocked(&xPoolJob{task: f.task(1)})
		poolimpl.WithQueueDetached(&f.base.Lifecycle, &f.queue, func(*xPoolQueue) {
			f.base.Lock()
			defer f.base.Unlock()
			f.balanceLocked()
			if busy := f.ctl.busyWorkers(); busy != 0 {
				t.Errorf("%d workers were woken", busy)
			}
		})
	})
}
