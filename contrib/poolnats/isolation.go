package poolnats

import (
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsapi"
)

// The number of deliveries cannot tell a task that kills its process from those that die beside it
// or wait behind it. So a task that has had too many is isolated: no other runs beside it. Such a run
// is a trial. The server keeps a count of a task's trials that have begun and never ended, and only
// that count makes it a dead letter.

const (
	// spareDeliveries is how many deliveries a task gets beyond Config.Attempts before it is isolated.
	// It needs some, since the server also counts those that were given back.
	spareDeliveries = 2
	// maxUnendedTrials is more than one, since something else may have killed the process.
	maxUnendedTrials = 2
	// maxUnrecordedTrials is how many deliveries an isolated task gets if the server keeps no count.
	maxUnrecordedTrials = 8
)

var (
	errKillsProcess      = errors.New("ran alone more than once without an outcome, so it seems to kill its process")
	errTooManyDeliveries = errors.New("delivered too often without an outcome; this task or one beside it may be killing its process")
)

func (c *consumer[T]) deliveriesBeforeIsolation() uint64 {
	return uint64(c.queue.config.Attempts) + spareDeliveries
}

// suspectDeliveries returns the task's deliveries, less those that are known to have ended in a throttled
// run. With Key such a run causes no delivery, since the owner retries the task itself.
func (c *consumer[T]) suspectDeliveries(d *intake.Delivery) uint64 {
	if c.queue.partitions > 0 {
		return d.Count
	}
	return d.Count - min(d.Failures.Throttled, d.Count)
}

// reviewIsolation ends the isolation of a task whose record shows that throttled runs explain its deliveries.
func (c *consumer[T]) reviewIsolation(d *intake.Delivery) {
	if d.Isolated && !c.needsIsolation(d) {
		c.session.Tracker.EndIsolation(d)
	}
}

// needsIsolation is false for a message that this release cannot read, since that never runs here.
func (c *consumer[T]) needsIsolation(d *intake.Delivery) bool {
	return c.suspectDeliveries(d) > c.deliveriesBeforeIsolation() && checkFormat(d.Header) == nil
}

// beginTrial records that an isolated task is about to run, or returns why it must not.
func (c *consumer[T]) beginTrial(d *intake.Delivery) error {
	unended, err := c.loadUnendedTrials(d)
	if err == nil {
		if unended >= maxUnendedTrials {
			return errKillsProcess
		}
		err = c.storeUnendedTrials(d, unended+1)
	}
	if err == nil {
		return nil
	}
	c.session.LogFor(d).Warn("cannot record that a task runs alone", "error", err)
	if c.refusesTrials(err) && c.suspectDeliveries(d) > c.deliveriesBeforeIsolation()+maxUnrecordedTrials {
		return errTooManyDeliveries
	}
	return nil
}

// refusesTrials reports whether err means that the server will keep no count of trials. An election
// is no reason to judge a task by its deliveries, but a missing permission looks like one.
func (c *consumer[T]) refusesTrials(err error) bool {
	mayBeElection := jsapi.IsTransient(err) || errors.Is(err, jetstream.ErrNoStreamResponse)
	if !mayBeElection {
		return true
	}
	permissions := jsapi.Permissions{Conn: c.session.Conn, Stream: c.queue.trialStream()}
	return permissions.Denied(".STREAM.") != nil
}

// endTrial records that the process has outlived an isolated task.
func (c *consumer[T]) endTrial(d *intake.Delivery) {
	_ = c.storeUnendedTrials(d, 0) // a single lost record does not make a task a dead letter
}

func (c *consumer[T]) loadUnendedTrials(d *intake.Delivery) (int, error) {
	q := c.queue
	config := q.streamConfig(q.trialStream(), q.trialSubject("*"), jetstream.LimitsPolicy)
	config.Discard = jetstream.DiscardOld
	config.MaxMsgsPerSubject = 1
	config.MaxBytes = 1 << 20
	config.MaxAge = 7 * 24 * time.Hour
	// No other task starts meanwhile, so all tries together get the time of one.
	lookupCtx, cancel := withLookupTimeout(c.uncancelled, q.js)
	defer cancel()
	trials, err := q.openRecordStream(lookupCtx, config)
	if err != nil {
		return 0, err
	}
	record, err := trials.GetLastMsgForSubject(c.uncancelled, q.trialSubject(d.TaskID()))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(record.Data))
}

func (c *consumer[T]) storeUnendedTrials(d *intake.Delivery, unended int) error {
	_, err := c.queue.js.Publish(c.uncancelled, c.queue.trialSubject(d.TaskID()), []byte(strconv.Itoa(unended)))
	return err
}
