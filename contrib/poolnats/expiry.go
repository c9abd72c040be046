package poolnats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
	"github.com/poolgen/poolgen/runtime/poolimpl/integration"
)

// A task that the pool drops under queue.max_wait keeps its delivery and its slot, and is submitted again.
// If it went back to the server, the next task would take the slot and expire too. The whole backlog would
// then be delivered over and over, and in the end each task would be isolated for its many deliveries.

const (
	// The pause before a submission is a tenth of the time since the task first expired, within these bounds.
	minExpiryPause = 10 * time.Millisecond
	maxExpiryPause = time.Second
)

var (
	errTakenBack    = errors.New("the source has taken the expired task back")
	errStoppedUnrun = fmt.Errorf("the session stopped before the expired task could run: %w", context.Canceled)
)

// resubmit submits a task that has expired until it has another outcome, and returns that. It returns
// errTakenBack or errStoppedUnrun if the task may no longer start here.
func (r *runner[T]) resubmit(d *intake.Delivery, task T) (integration.Advice, error) {
	firstExpiry := time.Now()
	for {
		pause := min(max(time.Since(firstExpiry)/10, minExpiryPause), maxExpiryPause)
		if !jsapi.Sleep(r.session.Context(), pause) {
			return integration.Advice{}, errStoppedUnrun
		}
		if !d.Handle.Begin() {
			return integration.Advice{}, errTakenBack
		}
		submitted, err := r.submit(d, task)
		if err != nil {
			return integration.Advice{}, err
		}
		advice, err := submitted.Wait()
		if !advice.Expired {
			return advice, err
		}
	}
}
