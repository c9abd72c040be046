package poolnats

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// These are stored, so a later release must go on reading them.
const (
	format = 1

	formatHeader     = "Poolgen-Format"
	idHeader         = "Poolgen-Id"
	errorHeader      = "Poolgen-Error"
	deliveriesHeader = "Poolgen-Deliveries"
)

const (
	longestError = 1024
	// deadLetterRoom is more than a dead letter adds to its task's message.
	deadLetterRoom = 2048
)

var errLaterFormat = errors.New("the message has a later format")

func taskMessage(subject, id string, data []byte) *nats.Msg {
	header := nats.Header{formatHeader: {strconv.Itoa(format)}}
	if id != "" {
		// The client trims a header and blanks its line breaks, which would make distinct ids equal.
		header.Set(jetstream.MsgIDHeader, url.PathEscape(id))
	}
	return &nats.Msg{Subject: subject, Header: header, Data: data}
}

func sizeAsDeadLetter(task *nats.Msg) int64 {
	return int64(len(task.Data) + len(task.Header.Get(jetstream.MsgIDHeader)) + deadLetterRoom)
}

// checkFormat returns nil if this release can read the message. One with no format, as a
// person might publish by hand, has the first.
func checkFormat(header nats.Header) error {
	text := header.Get(formatHeader)
	// A number that is too large comes back as the largest.
	switch version, _ := strconv.ParseUint(text, 10, 64); {
	case version > format:
		return errLaterFormat
	case version == 0 && text != "":
		return fmt.Errorf("the header %s is %q, which is not a version", formatHeader, text)
	}
	return nil
}

func deadLetter(subject string, d *delivery, cause error) *nats.Msg {
	header := nats.Header{
		errorHeader:      {asHeader(cause.Error())},
		deliveriesHeader: {strconv.FormatUint(d.NumDelivered, 10)},
		// If the task comes again because its acknowledgement was lost, so does this id. The
		// time tells it from a task of an earlier stream with the same name.
		jetstream.MsgIDHeader: {fmt.Sprintf("%d-%d", d.Sequence.Stream, d.Timestamp.UnixNano())},
	}
	for to, from := range map[string]string{formatHeader: formatHeader, idHeader: jetstream.MsgIDHeader} {
		if value := d.Headers().Get(from); value != "" {
			header.Set(to, value)
		}
	}
	return &nats.Msg{Subject: subject, Header: header, Data: d.Data()}
}

// asHeader returns the start of text as one line.
func asHeader(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), longestError)], "?")
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
