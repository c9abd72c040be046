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
)

// These are stored, so a later release must go on reading them.
const (
	format = 1

	formatHeader     = "Poolgen-Format"
	idHeader         = "Poolgen-Id"
	keyHeader        = "Poolgen-Key"
	replayHeader     = "Poolgen-Replay"
	errorHeader      = "Poolgen-Error"
	deliveriesHeader = "Poolgen-Deliveries"
)

const (
	longestError = 1024
	// deadLetterRoom is more than a dead letter adds to its task's message.
	deadLetterRoom = 2048
)

var errLaterFormat = errors.New("the message has a later format")

// userHeaders returns a copy of header without the server's and this package's, which would change
// what becomes of the message.
func userHeaders(header nats.Header) nats.Header {
	kept := make(nats.Header, len(header)+2)
	for name, values := range header {
		if lower := strings.ToLower(name); !strings.HasPrefix(lower, "nats-") && !strings.HasPrefix(lower, "poolgen-") {
			kept[name] = values
		}
	}
	return kept
}

// copyHeader gives to the value that from has under a name, if any.
func copyHeader(to nats.Header, name string, from nats.Header, fromName string) {
	if value := from.Get(fromName); value != "" {
		to.Set(name, value)
	}
}

// keyToken returns what stands for any key in a subject or a header. Keys that share one would
// only be ordered more strictly.
func keyToken(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:10])
}

// idToken returns what stands for the id of a task or a schedule in a subject.
func idToken(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}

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
	header := userHeaders(d.Header)
	header.Set(errorHeader, asHeader(fmt.Sprint(cause))) // Error would panic on a nil pointer
	header.Set(deliveriesHeader, strconv.FormatUint(d.count, 10))
	// If the task comes again because its acknowledgement was lost, so does this id.
	header.Set(jetstream.MsgIDHeader, d.identity())
	copyHeader(header, formatHeader, d.Header, formatHeader)
	copyHeader(header, keyHeader, d.Header, keyHeader)
	if d.Header.Get(replayHeader) == "" {
		copyHeader(header, idHeader, d.Header, jetstream.MsgIDHeader)
	} else {
		copyHeader(header, idHeader, d.Header, idHeader)
	}
	return &nats.Msg{Subject: subject, Header: header, Data: d.Data}
}

// asHeader returns the start of text as one line.
func asHeader(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), longestError)], "?")
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
