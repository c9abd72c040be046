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
)

// The server counts deliveries, and many of those end without a run: a worker stops, dies or hands a
// partition over while the task waits. So attempts are counted apart, in a stream with one record for
// each queued task that has failed. A task that succeeds on its first delivery never touches it.

func (n names) attemptStream() string { return "POOLGEN_ATTEMPTS_" + n.queueName() }

func (n names) attemptSubject(task string) string {
	return "poolgen.attempts." + string(n) + "." + task
}

const (
	// recordLifetime removes the records that a worker has died too soon to delete.
	recordLifetime = 30 * 24 * time.Hour
	// refusalPause is how long a worker does without records once the server has refused them.
	// Each request that it has no permission for costs a timeout.
	refusalPause = time.Minute
	// mostReads is how many records a worker asks for at once.
	mostReads = 16
)

var errNoRecords = errors.New("the server keeps no count of failures")

// failures is what a worker knows of the failed runs of a delivery's task.
type failures struct {
	reading chan struct{} // closed once the other fields are set; nil on a first delivery
	known   bool          // false if the record could not be read
	count   uint64
	record  uint64 // its sequence in the stream, or 0
}

func (f *failures) awaitReading() {
	if f.reading != nil {
		<-f.reading
	}
}

// attempt returns the number of the task's next run, from 1.
func (d *delivery) attempt() uint64 { return d.failures.count + 1 }

// attemptLog reads and writes the records for one call of Consume. If the server refuses them, it
// takes each delivery for an attempt, since a task that always fails would otherwise never be buried.
type attemptLog struct {
	names
	js      jetstream.JetStream
	provide func(context.Context) (jetstream.Stream, error)
	reads   chan struct{} // has a token for each read in progress

	provided atomic.Bool // the stream is known to take this queue's records

	mu        sync.Mutex
	stream    jetstream.Stream // nil until it is found
	refusal   error
	refusedAt time.Time
}

func (q *Queue[T]) newAttemptLog() *attemptLog {
	config := q.streamConfig(q.attemptStream(), q.attemptSubject("*"), jetstream.LimitsPolicy)
	config.MaxMsgsPerSubject = 1
	config.MaxAge = recordLifetime
	provide := func(ctx context.Context) (jetstream.Stream, error) { return q.provideRecords(ctx, config) }
	return &attemptLog{names: q.names, js: q.js, provide: provide, reads: make(chan struct{}, mostReads)}
}

// startReading fills in d.failures. It does so in the background, so that the many tasks which a
// worker has given back need not wait for one trip to the server after another.
func (a *attemptLog) startReading(ctx context.Context, d *delivery) {
	if d.count == 1 {
		d.failures.known = true
		return
	}
	d.failures.reading = make(chan struct{})
	go func() {
		defer close(d.failures.reading)
		a.reads <- struct{}{}
		defer func() { <-a.reads }()
		a.read(ctx, d)
	}()
}

// read leaves the failures unknown if the server does not answer.
func (a *attemptLog) read(ctx context.Context, d *delivery) {
	err := a.call(ctx, func(ctx context.Context) error { return a.fetch(ctx, d) })
	if errors.Is(err, errNoRecords) {
		d.failures.count = d.count - 1
	} else if err != nil {
		return
	}
	d.failures.known = true
}

func (a *attemptLog) fetch(ctx context.Context, d *delivery) error {
	stream, err := a.find(ctx)
	var record *jetstream.RawStreamMsg
	if err == nil {
		record, err = stream.GetLastMsgForSubject(ctx, a.attemptSubject(d.identity()))
	}
	if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	count, _ := strconv.ParseUint(string(record.Data), 10, 32) // what is no number counts as none
	d.failures.count = max(d.failures.count, count)
	d.failures.record = record.Sequence
	return nil
}

// addFailure counts a failed run in d.failures, and returns once the server has the count too.
func (a *attemptLog) addFailure(ctx context.Context, d *delivery) error {
	if !d.failures.known {
		a.read(ctx, d)
	}
	d.failures.count++
	if !d.failures.known {
		return errors.New("the earlier failures cannot be read") // and their record may be the higher
	}
	err := a.call(ctx, func(ctx context.Context) error { return a.store(ctx, d) })
	if errors.Is(err, errNoRecords) {
		d.failures.count = d.count
	}
	return err
}

func (a *attemptLog) store(ctx context.Context, d *delivery) error {
	if !a.provided.Load() {
		if _, err := a.provide(ctx); err != nil {
			return err
		}
		a.provided.Store(true)
	}
	stored, err := a.js.Publish(ctx, a.attemptSubject(d.identity()), strconv.AppendUint(nil, d.failures.count, 10))
	if err != nil {
		a.provided.Store(false) // it may have been deleted
		return err
	}
	d.failures.record = stored.Sequence
	return nil
}

// remove deletes the record of a task that has left the queue, if it has one.
func (a *attemptLog) remove(ctx context.Context, record uint64) {
	if record == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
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
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	oldError := a.js.Conn().LastError()
	err := request(ctx)
	if err == nil {
		return nil
	}
	if denial := denialOf(a.js.Conn(), oldError, a.attemptStream(), a.attemptSubject("")); denial != nil {
		err = denial
	} else if !isRefusal(err) {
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

// streamIsFull is the server's code for a message that a stream cannot store. It comes with the
// same status as an election.
const streamIsFull jetstream.ErrorCode = 10077

// isRefusal tells a request that the server will not carry out from one that an outage has hit.
func isRefusal(err error) bool {
	if hasCode(err, streamIsFull) {
		return true
	}
	outages := []error{context.Canceled, jetstream.ErrNoStreamResponse, nats.ErrConnectionClosed, nats.ErrConnectionDraining, nats.ErrDisconnected}
	for _, outage := range outages {
		if errors.Is(err, outage) {
			return false
		}
	}
	return !isPassing(err)
}
