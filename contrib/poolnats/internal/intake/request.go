package intake

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// RequestExpiry is the longest that a request stays open. It is short, since only its expiry reveals
// a request that was lost in an election.
const RequestExpiry = time.Second

// The server ends a request that it has not filled with a message that has these headers.
const (
	statusHeader      = "Status"
	descriptionHeader = "Description"

	statusExpired           = "408"
	statusWrongPin          = "423"
	descriptionTooManyBytes = "Message Size Exceeds MaxBytes"
)

// Request asks a consumer for messages.
type Request struct {
	Batch    int           `json:"batch"`
	MaxBytes int           `json:"max_bytes,omitempty"`
	Expires  time.Duration `json:"expires"`
	Group    string        `json:"group,omitempty"`
	Pin      string        `json:"id,omitempty"`
}

func (r Request) encode() []byte {
	data, _ := json.Marshal(r) // no field of it can fail to encode
	return data
}

// requestSubject returns the subject on which a consumer takes requests.
func requestSubject(options jetstream.JetStreamOptions, stream, consumer string) string {
	prefix := "$JS.API"
	if options.APIPrefix != "" {
		prefix = strings.TrimSuffix(options.APIPrefix, ".")
	} else if options.Domain != "" {
		prefix = "$JS." + options.Domain + ".API"
	}
	return prefix + ".CONSUMER.MSG.NEXT." + stream + "." + consumer
}
