package bulkcall

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

func TestInvokeAllReturnsEveryOutcomeByIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, runner := newFakePool(t)
		start := time.Now()
		results, err := runner.InvokeAll(t.Context(), []int{3, -1, 2})
		if !slices.Equal(results, []int{30, 0, 20}) {
			t.Errorf("the results are %v", results)
		}
		var failure *pools.TaskError
		if !errors.As(err, &failure) || failure.Index != 1 {
			t.Errorf("the error is %v", err)
		}
		p.wantDone(t, start, 3)
	})
}

func TestInvokeAnyReturnsTheFirstSuccessAndCancelsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, runner := newFakePool(t)
		start := time.Now()
		result, err := runner.InvokeAny(t.Context(), []int{100, -1, 2})
		if result != 20 || err != nil {
			t.Errorf("got %d, %v", result, err)
		}
		synctest.Wait() // InvokeAny does not wait for the tasks that it cancels.
		p.wantDone(t, start, 2)
	})
}
