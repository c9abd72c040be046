//go:build withpools

package contract

import (
	"context"
	"log/slog"
	"time"
)

// wholePool stands in for a key, where something applies to all tasks.
const wholePool = -1

// breakerLogger returns a logger that reports each opening of a breaker, and discards all else.
func breakerLogger(onOpening func(key int, cooldown time.Duration)) *slog.Logger {
	return slog.New(openingHandler{slog.DiscardHandler, onOpening})
}

type openingHandler struct {
	slog.Handler
	onOpening func(key int, cooldown time.Duration)
}

func (openingHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h openingHandler) Handle(_ context.Context, record slog.Record) error {
	if record.Message != "breaker opened" {
		return nil
	}
	key := wholePool
	var cooldown time.Duration
	for attr := range record.Attrs {
		switch attr.Key {
		case "key":
			key = int(attr.Value.Int64())
		case "cooldown":
			cooldown = attr.Value.Duration()
		}
	}
	h.onOpening(key, cooldown)
	return nil
}
