package pools_test

import (
	"log/slog"
	"reflect"
	"testing"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
	"github.com/poolgen/poolgen/runtime/pools"
)

// Zero values are among the cases because they must not read as "not asked for".
func TestOptionSetsOnlyItsOwnValue(t *testing.T) {
	logger := slog.New(slog.DiscardHandler)
	for name, test := range map[string]struct {
		option pools.Option
		want   hidden.Request
	}{
		"workers":         {pools.WithWorkers(2, 8), hidden.Request{Workers: &hidden.Workers{Core: 2, Max: 8}}},
		"zero workers":    {pools.WithWorkers(0, 0), hidden.Request{Workers: &hidden.Workers{}}},
		"capacity":        {pools.WithQueueCapacity(7), hidden.Request{QueueCapacity: new(7)}},
		"zero capacity":   {pools.WithQueueCapacity(0), hidden.Request{QueueCapacity: new(0)}},
		"keep-alive":      {pools.WithKeepAlive(time.Second), hidden.Request{KeepAlive: new(time.Second)}},
		"zero keep-alive": {pools.WithKeepAlive(0), hidden.Request{KeepAlive: new(time.Duration(0))}},
		"name":            {pools.WithName("thumbs"), hidden.Request{Name: new("thumbs")}},
		"logger":          {pools.WithLogger(logger), hidden.Request{Logger: logger, HasLogger: true}},

		"retry":                {pools.WithRetry(1, 2, 3), hidden.Request{FlowRequest: hidden.FlowRequest{Retry: &hidden.Retry{Attempts: 1, Backoff: 2, MaxBackoff: 3}}}},
		"rate":                 {pools.WithRate(1, 2, 3), hidden.Request{FlowRequest: hidden.FlowRequest{Rate: &hidden.Rate{N: 1, Per: 2, Burst: 3}}}},
		"key rate":             {pools.WithKeyRate(1, 2, 3), hidden.Request{FlowRequest: hidden.FlowRequest{KeyRate: &hidden.Rate{N: 1, Per: 2, Burst: 3}}}},
		"zero key concurrency": {pools.WithKeyConcurrency(0), hidden.Request{FlowRequest: hidden.FlowRequest{KeyConcurrency: new(0)}}},
		"zero key capacity":    {pools.WithKeyCapacity(0), hidden.Request{FlowRequest: hidden.FlowRequest{KeyCapacity: new(0)}}},
		"batch":                {pools.WithBatch(1, 2), hidden.Request{FlowRequest: hidden.FlowRequest{Batch: &hidden.Batch{Size: 1, Wait: 2}}}},
		"zero weight limit":    {pools.WithWeightLimit(0), hidden.Request{FlowRequest: hidden.FlowRequest{WeightLimit: new(int64(0))}}},
	} {
		t.Run(name, func(t *testing.T) {
			var got hidden.Request
			test.option(&got)
			if !reflect.DeepEqual(got, test.want) {
				t.Errorf("asks for %+v, want %+v", got, test.want)
			}
		})
	}
}
