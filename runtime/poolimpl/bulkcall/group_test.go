package bulkcall

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAGroupsFirstFailureCancelsItsOtherTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, runner := newFakePool(t)
		start := time.Now()
		g := runner.Group(t.Context())
		g.Go(100)
		g.Go(-1)
		if err := g.Wait(); !errors.Is(err, errTask) {
			t.Errorf("Wait returned %v", err)
		}
		p.wantDone(t, start, 1)
	})
}

func TestAGroupAtItsLimitWaitsOrRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, runner := newFakePool(t)
		start := time.Now()
		g := runner.Group(t.Context())
		g.SetLimit(1)
		g.Go(1)
		if g.TryGo(100) {
			t.Error("TryGo passed the limit")
		}
		g.Go(2)
		if err := g.Wait(); err != nil {
			t.Error(err)
		}
		p.wantDone(t, start, 3)
	})
}
