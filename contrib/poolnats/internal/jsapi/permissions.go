package jsapi

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
)

// Denial returns the connection's last error, if that denies a subject which contains one of the
// parts. The server drops a message on such a subject, and no call fails.
//
// A connection keeps its last error even after the cause is gone, so Denial ignores oldError, which
// is what LastError returned before the calls in question.
func Denial(conn *nats.Conn, oldError error, parts ...string) error {
	err := conn.LastError()
	isOld := err == oldError //nolint:errorlint // Only the same value is the same event.
	if isOld || !errors.Is(err, nats.ErrPermissionViolation) {
		return nil
	}
	for _, part := range parts {
		if strings.Contains(err.Error(), part) {
			return err
		}
	}
	return nil
}

// Permissions notices that the server denies a worker the subjects of one stream.
type Permissions struct {
	Conn     *nats.Conn
	Stream   string
	OldError error // an earlier error of the connection, which is ignored
}

// Denied returns the server's denial of a subject that has the stream's name and one of the parts.
func (p Permissions) Denied(parts ...string) error {
	err := Denial(p.Conn, p.OldError, p.Stream)
	if err == nil {
		return nil
	}
	// The subject is in quotes, so this puts a dot on each side of every token.
	text := strings.ReplaceAll(err.Error(), `"`, ".")
	for _, part := range parts {
		if strings.Contains(text, part) && strings.Contains(text, "."+p.Stream+".") {
			return fmt.Errorf("a worker needs permission to manage its consumer, ask for tasks and acknowledge them: %w", err)
		}
	}
	return nil
}

// DeniedPullOrAck returns the server's denial of a request for tasks, or of an acknowledgement.
func (p Permissions) DeniedPullOrAck() error { return p.Denied("$JS.ACK.", ".CONSUMER.MSG.NEXT.") }
