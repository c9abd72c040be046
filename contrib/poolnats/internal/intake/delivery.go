package intake

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// Delivery is a task's message that the server has sent to this process, and that awaits its outcome.
type Delivery struct {
	Header nats.Header
	Data   []byte
	Handle Handle

	Count       uint64 // which delivery of the task this is, from 1
	StreamSeq   uint64 // the task's position in the stream
	ConsumerSeq uint64 // the delivery's position among all those of its consumer
	StoredAt    uint64 // when the stream stored the task, in nanoseconds since 1970

	// Isolated says that the task may be killing its process, so no other may run beside it.
	// Tracker.EndIsolation may clear it until the failures are loaded.
	Isolated bool
	Failures Failures

	conn  *nats.Conn
	reply string // the subject for acknowledgements
}

// Handle passes the outcome of one delivery to its source. Whoever takes a delivery from the tracker
// calls Begin and then, if that returns true, exactly one of the other methods.
type Handle interface {
	// Begin reports whether the task may start now. If not, the source has taken the delivery back.
	// It is called again before each further submission of a task that the pool has dropped unrun.
	Begin() bool
	// Ack takes the task out of the queue.
	Ack()
	// Retry has the task run again after the delay.
	Retry(delay time.Duration)
	// GiveBack offers the task to other workers without delay. The session must have stopped.
	GiveBack()
}

// Failures is what a worker knows of the failed runs of a delivery's task.
type Failures struct {
	Loaded    chan struct{} // closed once the other fields are set; nil if they were from the start
	Known     bool          // false if the server's record of them could not be read
	Count     uint64        // the runs that have spent an attempt
	Throttled uint64        // the runs that were throttled, and have spent none
	RecordSeq uint64        // the position of that record in its stream, or 0 if there is none
}

// AwaitLoaded returns once the other fields may be read.
func (f *Failures) AwaitLoaded() {
	if f.Loaded != nil {
		<-f.Loaded
	}
}

// Attempt returns the number of the task's next run, from 1.
func (d *Delivery) Attempt() uint64 { return d.Failures.Count + 1 }

// TaskID is the same for all deliveries of a task. It includes the time of storing, to tell the task
// from one in an earlier stream of the same name.
func (d *Delivery) TaskID() string { return fmt.Sprintf("%d-%d", d.StreamSeq, d.StoredAt) }

// Pin returns the id under which the server has pinned the consumer to this process, if it has.
func (d *Delivery) Pin() string {
	// A publisher may have sent this header too. The server's comes last.
	pins := d.Header.Values("Nats-Pin-Id")
	if len(pins) == 0 {
		return ""
	}
	return pins[len(pins)-1]
}

// These are the bodies of the messages that a worker sends to a delivery's reply subject.
var (
	ackBody      = []byte("+ACK")
	nakBody      = []byte("-NAK")
	progressBody = []byte("+WPI")
)

// SendAck tells the server that the task is finished.
func (d *Delivery) SendAck() error { return d.conn.Publish(d.reply, ackBody) }

// SendAckRequest is like SendAck, but has the server confirm on the given subject.
func (d *Delivery) SendAckRequest(confirmTo string) error {
	return d.conn.PublishRequest(d.reply, confirmTo, ackBody)
}

// SendNak tells the server to deliver the task again at once.
func (d *Delivery) SendNak() error { return d.conn.Publish(d.reply, nakBody) }

// SendProgress tells the server to start the delivery's ack wait afresh.
func (d *Delivery) SendProgress() error { return d.conn.Publish(d.reply, progressBody) }

func (d *Delivery) sendDelayedNak(delay time.Duration) error {
	return d.conn.Publish(d.reply, fmt.Appendf(nil, `-NAK {"delay":%d}`, delay))
}

// parseReply takes the delivery's numbers from its reply subject, which may have more tokens after these:
//
//	$JS.ACK.[domain.account.]stream.consumer.count.streamSeq.consumerSeq.storedAt.pending
func (d *Delivery) parseReply() error {
	leadingTokens := 4
	if strings.Count(d.reply, ".") > 8 {
		leadingTokens = 6
	}
	rest := d.reply
	for range leadingTokens {
		_, rest, _ = strings.Cut(rest, ".")
	}
	for _, field := range [...]*uint64{&d.Count, &d.StreamSeq, &d.ConsumerSeq, &d.StoredAt} {
		var token string
		token, rest, _ = strings.Cut(rest, ".")
		number, err := strconv.ParseUint(token, 10, 64)
		if err != nil {
			return fmt.Errorf("a message came with the reply subject %q: %w", d.reply, err)
		}
		*field = number
	}
	return nil
}
