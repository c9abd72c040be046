package signatures

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/runtime/pools"
)

const leaves = 256

var errPlanned = errors.New("planned")

type call func(context.Context, Span) error

func must[P interface{ Close() error }](pool P, err error) P {
	if err != nil {
		panic(err)
	}
	return pool
}

func summing(t *testing.T, sum func(context.Context, Span) (int, error)) call {
	return func(ctx context.Context, span Span) error {
		total, err := sum(ctx, span)
		if err == nil && total != leaves*(leaves-1)/2 {
			t.Errorf("the sum is %d", total)
		}
		return err
	}
}

func TestBoth(t *testing.T) {
	for _, workers := range []int{1, 4} {
		opts := []pools.Option{pools.WithWorkers(workers, workers), pools.WithLogger(slog.New(slog.DiscardHandler))}
		plain, failing := must(NewPlainPool(opts...)), must(NewFailingPool(opts...))
		sum, checked := must(NewSumPool(opts...)), must(NewCheckedPool(opts...))
		t.Run("none", func(t *testing.T) { try(t, plain.Call, false) })
		t.Run("error", func(t *testing.T) { try(t, failing.Call, true) })
		t.Run("result", func(t *testing.T) { try(t, summing(t, sum.Call), false) })
		t.Run("result and error", func(t *testing.T) { try(t, summing(t, checked.Call), true) })
		if err := errors.Join(plain.Close(), failing.Close(), sum.Close(), checked.Close()); err != nil {
			t.Error(err)
		}
	}
}

// try ends one leaf after another in each way.
func try(t *testing.T, call call, canFail bool) {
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
		for bad := 0; bad < leaves; bad += 17 {
			var visits atomic.Int32
			err := call(t.Context(), Span{0, leaves, func(leaf int) error {
				if visits.Add(1); leaf == bad {
					return ending.end()
				}
				return nil
			}})
			if !errors.Is(err, want) || want == nil && visits.Load() != leaves {
				t.Errorf("leaf %d: got %v after %d visits, want %v", bad, err, visits.Load(), want)
			}
		}
	}
}
