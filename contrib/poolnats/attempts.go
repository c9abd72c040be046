package poolnats

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// The server counts deliveries, and many of those end without a run: a worker stops, dies or hands a
// partition over while the task waits. So attempts are counted separately, in a stream with one record for
// each queued task that has failed. A task that succeeds on its first delivery never touches it.
// A record's body is the number of attempts spent. Its throttled runs are in a header, which earlier releases ignore.

const (
	// recordLifetime removes the records that a worker has died too soon to delete.
	recordLifetime = 30 * 24 * time.Hour
	// refusalPause is how long a worker does without records once the server has refused them.
	// Each request that it has no permission for costs a timeout.
	refusalPause = time.Minute
	// maxReads is how many records a worker asks for at once.
	maxReads = 16
	// freeThrottledRuns is how many throttled runs of a task spend no attempt, as in a pool with retry.
	// Without a bound, a task that is always throttled would never become a dead letter.
	freeThrottledRuns = 100
)

var errNoRecords = errors.New("the server keeps no count of failures")

// attemptLog reads and writes the records for one call of Consume. If the server refuses them, it
// takes each delivery for an attempt, since a task that always fails would otherwise never become a dead letter.
type attemptLog struct {
	names
	js    jetstream.JetStream
	open  func(context.Context) (jetstream.Stream, error)
	reads chan struct{} // a semaphore for the reads in progress

	isOpen atomic.Bool // the stream is known to exist, and to take this queue's records

	mu        sync.Mutex
	stream    jetstream.Stream // nil until it is found
	refusal   error            // why the server last refused a request
	refusedAt time.Time
}

func (q *Queue[T]) newAttemptLog() *attemptLog {
	config := q.streamConfig(q.attemptStream(), q.attemptSubject("*"), jetstream.LimitsPolicy)
	config.MaxMsgsPerSubject = 1
	config.MaxAge = recordLifetime
	open := func(ctx context.Context) (jetstream.Stream, error) { return q.openRecordStream(ctx, config) }
	return &attemptLog{names: q.names, js: q.js, open: open, reads: make(chan struct{}, maxReads)}
}

// startLoading fills in d.Failures. It does so in the background, so that the many tasks which a
// worker has given back need not wait for one trip to the server after another. If it has to ask the
// server, it calls afterLoad before anybody else may read the answer.
func (a *attemptLog) startLoading(ctx context.Context, d *intake.Delivery, afterLoad func(*intake.Delivery)) {
	if d.Count == 1 {
		d.Failures.Known = true
		return
	}
	d.Failures.Loaded = make(chan struct{})
	go func() {
		defer close(d.Failures.Loaded)
		a.reads <- struct{}{}
		defer func() { <-a.reads }()
		a.load(ctx, d)
		afterLoad(d)
	}()
}

// load fills in d.Failures, and leaves them unknown if the server does not answer.
func (a *attemptLog) load(ctx context.Context, d *intake.Delivery) {
	err := a.call(ctx, func(ctx context.Context) error { return a.fetch(ctx, d) })
	if errors.Is(err, errNoRecords) {
		d.Failures.Count = d.Count - 1
	} else if err != nil {
		return
	}
	d.Failures.Known = true
}

func (a *attemptLog) fetch(ctx context.Context, d *intake.Delivery) error {
	stream, err := a.find(ctx)
	var record *jetstream.RawStreamMsg
	if err == nil {
		record, err = stream.GetLastMsgForSubject(ctx, a.attemptSubject(d.TaskID()))
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	count, _ := strconv.ParseUint(string(record.Data), 10, 32) // a record that is not a number counts as 0
	d.Failures.Count = max(d.Failures.Count, count)
	throttled, _ := strconv.ParseUint(record.Header.Get(throttledHeader), 10, 32) // likewise if it has none
	d.Failures.Throttled = max(d.Failures.Throttled, throttled)
	d.Failures.RecordSeq = record.Sequence
	return nil
}

// addFailure counts a failed run in d.Failures, and returns once the server has the count too.
func (a *attemptLog) addFailure(ctx context.Context, d *intake.Delivery) error {
	if !d.Failures.Known {
		a.load(ctx, d)
	}
	d.Failures.Count++
	err := a.save(ctx, d)
	if errors.Is(err, errNoRecords) {
		d.Failures.Count = d.Count
	}
	return err
}

// addThrottledRun counts a throttled run likewise, and reports whether that spends no attempt. If it
// does spend one, the caller must count it as a failure.
func (a *attemptLog) addThrottledRun(ctx context.Context, d *intake.Delivery) (isFree bool, err error) {
	if !d.Failures.Known {
		a.load(ctx, d)
	}
	if d.Failures.Throttled >= freeThrottledRuns {
		return false, nil
	}
	d.Failures.Throttled++
	err = a.save(ctx, d)
	if errors.Is(err, errNoRecords) {
		d.Failures.Throttled--
		return false, nil
	}
	return true, err
}

// save gives the server the counts in d.Failures.
func (a *attemptLog) save(ctx context.Context, d *intake.Delivery) error {
	if !d.Failures.Known {
		// The record may have a higher count, so it must not be overwritten.
		return errors.New("the earlier failures cannot be read")
	}
	return a.call(ctx, func(ctx context.Context) error { return a.store(ctx, d) })
}

func (a *attemptLog) store(ctx context.Context, d *intake.Delivery) error {
	if !a.isOpen.Load() {
		if _, err := a.open(ctx); err != nil {
			return err
		}
		a.isOpen.Store(true)
	}
	record := nats.NewMsg(a.attemptSubject(d.TaskID()))
	record.Data = strconv.AppendUint(nil, d.Failures.Count, 10)
	if d.Failures.Throttled > 0 {
		record.Header.Set(throttledHeader, strconv.FormatUint(d.Failures.Throttled, 10))
	}
	stored, err := a.js.PublishMsg(ctx, record)
	if err != nil {
		a.isOpen.Store(false) // the stream may have been deleted
		return err
	}
	d.Failures.RecordSeq = stored.Sequence
	return nil
}

// remove deletes the record of a task that has left the queue, if it has one.
func (a *attemptLog) remove(ctx context.Context, record uint64) {
	if record == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, jsapi.CallTimeout)
	defer cancel()
	stream, err := a.find(ctx)
	if err == nil {
		_ = stream.DeleteMsg(ctx, record) // at worst, it lasts for recordLifetime
	}
}

// find returns the stream, and asks the server only until it has found it.
func (a *attemptLog) find(ctx context.Context) (jetstream.Stream, error) {
	a.mu.Lock()
	stream := a.stream
	a.mu.Unlock()
	if stream != nil {
		return stream, nil
	}
	stream, err := a.js.Stream(ctx, a.attemptStream())
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stream = stream
	return stream, nil
}

// call runs request with a timeout. Its error wraps errNoRecords if the server refuses it, or has
// lately refused another.
func (a *attemptLog) call(ctx context.Context, request func(context.Context) error) error {
	if err := a.recentRefusal(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, jsapi.CallTimeout)
	defer cancel()
	oldError := a.js.Conn().LastError()
	err := request(ctx)
	if err == nil {
		return nil
	}
	if denial := jsapi.Denial(a.js.Conn(), oldError, a.attemptStream(), a.attemptSubject("")); denial != nil {
		err = denial
	} else if !jsapi.IsRefusal(err) {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.refusal = fmt.Errorf("%w in stream %s: %w", errNoRecords, a.attemptStream(), err)
	a.refusedAt = time.Now()
	return a.refusal
}

func (a *attemptLog) recentRefusal() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.refusedAt) > refusalPause {
		return nil
	}
	return a.refusal
}
