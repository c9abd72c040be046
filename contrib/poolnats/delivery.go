package poolnats

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// delivery is a message that the server has lent to this process.
type delivery struct {
	*nats.Msg
	conn   *nats.Conn
	lender lender

	count   uint64 // which delivery of the task this is, from 1
	seq     uint64 // the task's place in the stream
	serial  uint64 // the delivery's place among all of its consumer's
	stored  uint64 // when the task was, in nanoseconds
	suspect bool   // it runs alone, on trial

	failures failures

	place // with Key
}

// A lender gets deliveries from the server, puts them in the ledger, and tells the server their
// outcomes. One that a courier takes gets begin and then, if that allows, one outcome.
type lender interface {
	begin(*delivery) bool
	acknowledge(*delivery)
	retry(d *delivery, delay time.Duration)
	// giveBack offers the message to other workers without delay. The intake must have ended.
	giveBack(*delivery)
}

// What a worker tells the server of a delivery.
var ack, nak, inProgress = []byte("+ACK"), []byte("-NAK"), []byte("+WPI")

func nakAfter(delay time.Duration) []byte { return fmt.Appendf(nil, `-NAK {"delay":%d}`, delay) }

func (d *delivery) tell(word []byte) error { return d.conn.Publish(d.Reply, word) }

// identity is the same for all deliveries of a task. The time tells it from a task of an earlier
// stream with the same name.
func (d *delivery) identity() string { return fmt.Sprintf("%d-%d", d.seq, d.stored) }

// readReply takes the numbers from the subject for acknowledgements, which is
// $JS.ACK.[domain.account.]stream.consumer.count.seq.serial.stored.pending, and perhaps more.
func (d *delivery) readReply() (err error) {
	rest, names := d.Reply, 4
	if strings.Count(rest, ".") > 8 {
		names = 6
	}
	for range names {
		_, rest, _ = strings.Cut(rest, ".")
	}
	for _, number := range [...]*uint64{&d.count, &d.seq, &d.serial, &d.stored} {
		var token string
		token, rest, _ = strings.Cut(rest, ".")
		if *number, err = strconv.ParseUint(token, 10, 64); err != nil {
			return fmt.Errorf("a message came with the reply subject %q: %w", d.Reply, err)
		}
	}
	return nil
}
