package poolnats

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The number of deliveries cannot tell a task that kills its process from those that die beside it
// or wait behind it. So a task that has had too many is a suspect, and runs alone. The server keeps
// a count of such trials that have begun and never ended, and only that buries a task.
const (
	// spareDeliveries is how far past Attempts a task's deliveries may get before it is a suspect.
	// The server also counts those that were given back.
	spareDeliveries = 2
	// fatalTrials is more than one, since something else may have killed the process.
	fatalTrials = 2
	// unrecordedTrials is how many deliveries a suspect gets if the server keeps no count.
	unrecordedTrials = 8
)

var errNoOutcome = errors.New("ran alone more than once without an outcome, so it seems to kill its process")

// openTrial records that a suspect is about to run, or returns why it must not.
func (c *consumer[T]) openTrial(d *delivery) error {
	unended, err := c.unendedTrials(c.values, d)
	if err == nil && unended >= fatalTrials {
		return errNoOutcome
	} else if err == nil {
		err = c.recordTrials(d, unended+1)
	}
	if err != nil {
		c.logOf(d).Warn("cannot record that a task runs alone", "error", err)
		// An election is no reason to judge by the count.
		refused := !isPassing(err) && !errors.Is(err, jetstream.ErrNoStreamResponse) ||
			permissions{conn: c.conn, stream: c.trialStream()}.denied(".STREAM.") != nil
		if refused && d.count > c.trustedDeliveries+unrecordedTrials {
			return errors.New("delivered too often without an outcome; this task or one beside it may be killing its process")
		}
	}
	return nil
}

// closeTrial records that the process has outlived a suspect.
func (c *consumer[T]) closeTrial(d *delivery) {
	_ = c.recordTrials(d, 0) // one lost record is less than fatalTrials
}

func (c *consumer[T]) unendedTrials(ctx context.Context, d *delivery) (int, error) {
	config := c.queue.streamConfig(c.trialStream(), c.trialSubject("*"), jetstream.LimitsPolicy)
	config.Discard, config.MaxMsgsPerSubject, config.MaxBytes, config.MaxAge = jetstream.DiscardOld, 1, 1<<20, 7*24*time.Hour
	// No other task starts meanwhile, so all tries together get the time of one.
	finding, cancel := withLookupTimeout(ctx, c.js)
	defer cancel()
	trials, err := c.queue.provideRecords(finding, config)
	if err != nil {
		return 0, err
	}
	record, err := trials.GetLastMsgForSubject(ctx, c.trialSubject(d.identity()))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(record.Data))
}

func (c *consumer[T]) recordTrials(d *delivery, unended int) error {
	_, err := c.js.Publish(c.values, c.trialSubject(d.identity()), []byte(strconv.Itoa(unended)))
	return err
}
