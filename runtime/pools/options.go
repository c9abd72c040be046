package pools

import (
	"log/slog"
	"math"
	"time"

	"github.com/poolgen/poolgen/runtime/internal/hidden"
)

// Unbounded is a maximum or a capacity with no limit.
const Unbounded = math.MaxInt

// Option overrides a value of the spec, in a pool's constructor or its Configure
// method. Of two options that set the same value, the later counts.
type Option func(*request)

// request keeps an internal package out of the documentation of Option.
type request = hidden.Request

// WithWorkers sets how many workers the pool keeps and how many it may have:
// 0 ≤ core ≤ max, and max ≥ 1. A keyed, scheduled, flow or fork/join pool needs
// the two equal. A fork/join pool takes this option only when it is made. It does not change core_timeout.
//
// An adaptive pool also takes 0 for core, and its Stats.Core is always 0. A max below
// workers.adaptive.min lowers that too.
func WithWorkers(core, max int) Option {
	return func(r *request) { r.Workers = &hidden.Workers{Core: core, Max: max} }
}

// WithQueueCapacity sets how many tasks may wait: any positive number, up to
// 2^24 for an array queue. Lowering it drops nothing. A synchronous queue has no
// capacity to set.
func WithQueueCapacity(n int) Option {
	return func(r *request) { r.QueueCapacity = &n }
}

// WithKeepAlive sets how long a worker may idle before it leaves, the longest idle first. Core workers
// leave only under core_timeout. It must not be negative.
func WithKeepAlive(d time.Duration) Option {
	return func(r *request) { r.KeepAlive = &d }
}

// WithName sets the name in the pool's logs, metrics and pprof label. Only the
// constructor takes it. The default is the name in the spec.
//
// Each worker has the pprof label "pool", and gets it back after a task that changes it. After a run of
// queued tasks that average under a microsecond, that can take up to 64 more tasks, however long those are.
func WithName(name string) Option {
	return func(r *request) { r.Name = &name }
}

// WithLogger sets the logger for failures that nobody else sees. Only the
// constructor takes it. The default, which nil selects too, is slog.Default().
func WithLogger(l *slog.Logger) Option {
	return func(r *request) {
		r.Logger = l
		r.HasLogger = true
	}
}
