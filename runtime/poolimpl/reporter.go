package poolimpl

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/poolgen/poolgen/runtime/pools"
)

// Reporter writes a pool's log, and labels its goroutines in profiles.
type Reporter struct {
	name   string
	logger *slog.Logger // nil for whichever logger is the default at the time
	labels *labels
}

func newReporter(name string, logger *slog.Logger) *Reporter {
	return &Reporter{name: name, logger: logger, labels: newLabels(name)}
}

// Name returns the pool's name.
func (r *Reporter) Name() string { return r.name }

// Failed logs that one of the user's functions has failed. The message is what + " failed".
func (r *Reporter) Failed(what string, err error) { r.FailedWith(what, err, slog.Attr{}) }

// FailedWith is Failed with one more attribute, such as the task. An empty subject is left out.
func (r *Reporter) FailedWith(what string, err error, subject slog.Attr) {
	attrs := failureAttrs(err, subject)
	if stack := stackOf(err); stack != nil {
		attrs = append(attrs, slog.String("stack", string(stack)))
	}
	r.Log(slog.LevelError, what+" failed", attrs...)
}

// Retrying logs a failed attempt that will be retried after delay.
func (r *Reporter) Retrying(what string, err error, subject slog.Attr, attempt int, delay time.Duration) {
	attrs := append(failureAttrs(err, subject), slog.Int("attempt", attempt), slog.Duration("delay", delay))
	r.Log(slog.LevelWarn, what+" failed and will be retried", attrs...)
}

// Dropped logs message with the number of tasks that will never run. It logs nothing if that is 0.
func (r *Reporter) Dropped(message string, tasks int) {
	if tasks > 0 {
		r.Log(slog.LevelError, message, slog.Int("tasks", tasks))
	}
}

func failureAttrs(err error, subject slog.Attr) []slog.Attr {
	if subject.Key == "" {
		return []slog.Attr{slog.Any("error", err)}
	}
	return []slog.Attr{subject, slog.Any("error", err)}
}

// Log writes one line, which names the pool.
func (r *Reporter) Log(level slog.Level, message string, attrs ...slog.Attr) {
	logger := r.logger
	if logger == nil {
		logger = slog.Default()
	}
	all := append([]slog.Attr{slog.String("pool", r.name)}, attrs...)
	logger.LogAttrs(context.Background(), level, message, all...)
}

// stackOf returns the stack of the panic behind err, if there is one.
func stackOf(err error) []byte {
	// A nil pointer that a task returned as its error may panic in Unwrap.
	defer func() { _ = recover() }()
	var panicked *pools.PanicError
	if errors.As(err, &panicked) {
		return panicked.Stack
	}
	return nil
}

// Recover, when deferred, stops a panic and logs it as a failure of the function that what names.
func (r *Reporter) Recover(what string) {
	if value := recover(); value != nil {
		r.Failed(what, NewPanicError(value))
	}
}

// NewPanicError wraps a recovered value. The stack is that of the panic only while the
// deferred function that recovered it is still running.
func NewPanicError(value any) error {
	return &pools.PanicError{Value: value, Stack: debug.Stack()}
}

// LogFailure logs the failure of a task.
func (b *Base[T]) LogFailure(task T, err error) { b.report.FailedWith("task", err, TaskAttr(task)) }

// TaskAttr returns task as a log attribute if it implements slog.LogValuer. Otherwise it returns
// the empty attribute, since a task may be huge or hold secrets.
func TaskAttr[T any](task T) slog.Attr {
	if valuer, ok := any(task).(slog.LogValuer); ok {
		return slog.Any("task", valuer)
	}
	return slog.Attr{}
}
