//go:build withpools

package contract

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/internal/contract/flowpools"
	"github.com/poolgen/poolgen/internal/contract/opspools"
	"github.com/poolgen/poolgen/internal/contract/variant"
)

// These types occur in most tests.
type (
	Variant = variant.Variant
	Subject = variant.Subject
	Pool    = variant.Pool
	Task    = variant.Task
	Future  = variant.Future
	Event   = variant.Event
	Scope   = variant.Scope
	Join    = variant.Join

	Job    = flowpools.Job
	opsJob = opspools.Job
)

// jobFuture is the future of a Job or an opsJob, whose result is its name.
type jobFuture interface {
	Get(context.Context) (string, error)
	Done() <-chan struct{}
	Cancel() bool
}

const (
	ms  = time.Millisecond
	sec = time.Second
	day = 24 * time.Hour
)

var (
	background = context.Background()
	errPlanned = errors.New("planned failure")
	errFlaky   = errors.New("flaky")
)

// bubble runs a subtest in fake time. It fails if a goroutine is left.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// ended returns a context that has been cancelled.
func ended() context.Context {
	ctx, cancel := context.WithCancel(background)
	cancel()
	return ctx
}

// within returns a context that ends after d, or with the test.
func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(background, d)
	t.Cleanup(cancel)
	return ctx
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// isClosedAtRest first waits until all other goroutines of the bubble are blocked.
func isClosedAtRest(c <-chan struct{}) bool {
	synctest.Wait()
	return isClosed(c)
}
