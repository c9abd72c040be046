//go:build withpools

package contract

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/internal/contract/typedpools"
	"github.com/poolgen/poolgen/runtime/pools"
)

const spanLeaves = 256

type spanCall func(context.Context, typedpools.Span) error

func mustPool[P interface{ Close() error }](pool P, err error) P {
	if err != nil {
		panic(err)
	}
	return pool
}

func checkingSum(t *testing.T, sum func(context.Context, typedpools.Span) (int, error)) spanCall {
	return func(ctx context.Context, span typedpools.Span) error {
		total, err := sum(ctx, span)
		if err == nil && total != spanLeaves*(spanLeaves-1)/2 {
			t.Errorf("the sum is %d", total)
		}
		return err
	}
}

func TestBothWithEverySignature(t *testing.T) {
	for _, workers := range []int{1, 4} {
		opts := []pools.Option{pools.WithWorkers(workers, workers), pools.WithLogger(slog.New(slog.DiscardHandler))}
		plain, failing := mustPool(typedpools.NewPlainPool(opts...)), mustPool(typedpools.NewFailingPool(opts...))
		sum, checked := mustPool(typedpools.NewSumPool(opts...)), mustPool(typedpools.NewCheckedPool(opts...))
		t.Run("none", func(t *testing.T) { endEachLeaf(t, plain.Call, false) })
		t.Run("error", func(t *testing.T) { endEachLeaf(t, failing.Call, true) })
		t.Run("result", func(t *testing.T) { endEachLeaf(t, checkingSum(t, sum.Call), false) })
		t.Run("result and error", func(t *testing.T) { endEachLeaf(t, checkingSum(t, checked.Call), true) })
		if err := errors.Join(plain.Close(), failing.Close(), sum.Close(), checked.Close()); err != nil {
			t.Error(err)
		}
	}
}

// endEachLeaf ends one leaf after another in each way.
func endEachLeaf(t *testing.T, call spanCall, canFail bool) {
	for _, ending := range []struct {
		end            func() error
		want, wantElse error // if the handler can fail, and if not
	}{
		{func() error { return nil }, nil, nil},
		{func() error { return errPlanned }, errPlanned, nil},
		{func() error { panic(errPlanned) }, errPlanned, errPlanned},
		{func() error { runtime.Goexit(); return nil }, pools.ErrGoexit, pools.ErrGoexit},
	} {
		want := ending.want
		if !canFail {
			want = ending.wantElse
		}
		for bad := 0; bad < spanLeaves; bad += 17 {
			var visits atomic.Int32
			err := call(t.Context(), typedpools.Span{To: spanLeaves, Visit: func(leaf int) error {
				if visits.Add(1); leaf == bad {
					return ending.end()
				}
				return nil
			}})
			if !errors.Is(err, want) || want == nil && visits.Load() != spanLeaves {
				t.Errorf("leaf %d: got %v after %d visits, want %v", bad, err, visits.Load(), want)
			}
		}
	}
}
