package jsapi

import (
	"context"
	"time"
)

const (
	// CallTimeout limits a call that will be repeated. It is short, since the servers drop requests
	// during an election.
	CallTimeout = 2 * time.Second
	// RetryPause is the wait before a call is repeated.
	RetryPause = 100 * time.Millisecond
	// FlushTimeout is how long a worker that stops waits for the server to get its acknowledgements.
	FlushTimeout = 5 * time.Second
)

// Sleep waits for d, or until ctx ends. It reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
