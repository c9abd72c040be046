package admin

import (
	"context"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Attach returns a queue that exists, and creates and changes nothing. Package poolnats sets it.
var Attach func(ctx context.Context, js jetstream.JetStream, name string) (Queue, error)

// Queue has the methods of poolnats.Queue that need no task type.
type Queue interface {
	Stats(context.Context) (Stats, error)
	DeadLetters(context.Context) iter.Seq2[DeadLetter, error]
	Replay(ctx context.Context, seq uint64) error
	Delete(ctx context.Context, seq uint64) error
}

// Stats is poolnats.Stats.
type Stats struct {
	Waiting  uint64 `json:"waiting"`
	InFlight uint64 `json:"in_flight"`
	Delayed  uint64 `json:"delayed"`
	Dead     uint64 `json:"dead"`
}

// DeadLetter is poolnats.DeadLetter, with the id and the user's headers in place of the task.
type DeadLetter struct {
	Seq        uint64
	Time       time.Time
	Deliveries int
	ID         string
	Error      string
	Header     nats.Header
	Body       []byte
}
