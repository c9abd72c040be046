package poolnats

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/intake"
)

// The format's version and the headers are stored, so a later release must go on reading them.
const (
	currentFormat = 1

	formatHeader     = "Poolgen-Format"
	idHeader         = "Poolgen-Id"
	keyHeader        = "Poolgen-Key"
	replayHeader     = "Poolgen-Replay"
	errorHeader      = "Poolgen-Error"
	deliveriesHeader = "Poolgen-Deliveries"
	throttledHeader  = "Poolgen-Throttled"
)

const (
	// maxErrorLength is how many bytes of its failure a dead letter keeps.
	maxErrorLength = 1024
	// deadLetterRoom is more than a dead letter adds to its task's message.
	deadLetterRoom = 2048
)

var errLaterFormat = errors.New("the message has a later format")

// userHeaders returns a copy of header without the server's and this package's, which would change
// what becomes of the message.
func userHeaders(header nats.Header) nats.Header {
	kept := make(nats.Header, len(header)+2)
	for name, values := range header {
		lower := strings.ToLower(name)
		isReserved := strings.HasPrefix(lower, "nats-") || strings.HasPrefix(lower, "poolgen-")
		if !isReserved {
			kept[name] = values
		}
	}
	return kept
}

// copyHeader sets a header of to from a header of from, unless that is empty.
func copyHeader(to nats.Header, name string, from nats.Header, fromName string) {
	if value := from.Get(fromName); value != "" {
		to.Set(name, value)
	}
}

// keyToken returns a hash that stands for a key in a subject or a header. If two keys had the same
// one, their tasks would only be ordered more strictly.
func keyToken(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:10])
}

// idToken returns what stands for the id of a task or a schedule in a subject.
func idToken(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}

// sizeAsDeadLetter returns at least the size of the dead letter that a task may become.
func sizeAsDeadLetter(task *nats.Msg) int64 {
	size := len(task.Data) + len(task.Header.Get(jetstream.MsgIDHeader)) + deadLetterRoom
	for name, values := range userHeaders(task.Header) {
		for _, value := range values {
			size += len(name) + len(": \r\n") + len(value)
		}
	}
	return int64(size)
}

// checkFormat returns nil if this release can read the message. One with no format, as a
// person might publish by hand, is of the first.
func checkFormat(header nats.Header) error {
	text := header.Get(formatHeader)
	// A number that is too large comes back as the largest.
	version, _ := strconv.ParseUint(text, 10, 64)
	switch {
	case version > currentFormat:
		return errLaterFormat
	case version == 0 && text != "":
		return fmt.Errorf("the header %s is %q, which is not a version", formatHeader, text)
	}
	return nil
}

// decode returns the task of a message, or why it has none.
func (q *Queue[T]) decode(header nats.Header, data []byte) (task T, err error) {
	err = checkFormat(header)
	if err == nil {
		err = catchPanic(func() (err error) {
			task, err = q.config.Decode(data)
			return err
		})
	}
	if err != nil {
		return task, fmt.Errorf("decoding the task: %w", err)
	}
	return task, nil
}

func deadLetterMessage(subject string, d *intake.Delivery, cause error) *nats.Msg {
	header := userHeaders(d.Header)
	header.Set(errorHeader, asHeader(fmt.Sprint(cause))) // unlike a call of Error, fmt survives a nil pointer
	header.Set(deliveriesHeader, strconv.FormatUint(d.Count, 10))
	// This id keeps a task whose acknowledgement is lost from becoming a second dead letter.
	header.Set(jetstream.MsgIDHeader, d.TaskID())
	copyHeader(header, formatHeader, d.Header, formatHeader)
	copyHeader(header, keyHeader, d.Header, keyHeader)
	// A replay has a message id of its own, and carries the publisher's in another header.
	if d.Header.Get(replayHeader) == "" {
		copyHeader(header, idHeader, d.Header, jetstream.MsgIDHeader)
	} else {
		copyHeader(header, idHeader, d.Header, idHeader)
	}
	return &nats.Msg{Subject: subject, Header: header, Data: d.Data}
}

// asHeader returns the start of text as one line.
func asHeader(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], "?")
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
