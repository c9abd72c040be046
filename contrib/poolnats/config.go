package poolnats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/poolgen/poolgen/contrib/poolnats/internal/jsoncodec"
)

// Config describes a queue of tasks of type T. Only Name is required.
type Config[T any] struct {
	// Name is the same in every process, and has 1 to 200 ASCII letters, digits, - and _.
	Name string
	// Replicas is how many servers of a cluster store a task. Open refuses a queue that
	// was made with fewer. By default a new queue gets three, or as many as the servers and
	// the account allow, and an existing one keeps what it has.
	Replicas int
	// DuplicateWindow is how long PublishWithID remembers an id. It applies only when the
	// queue is first made. The default is the server's, two minutes.
	DuplicateWindow time.Duration

	// Key makes the tasks of one key run one at a time, in the order of publishing, whichever
	// process has them. A queue is made with or without it for good.
	Key func(T) string
	// Partitions is how many processes can share the work of a queue with Key. It applies only
	// when the queue is first made. The default is 16, and the most is 1,024.
	Partitions int
	// PerProcess says that the pool's order and limits are for each process alone. Without it, the
	// pool's rate holds for the whole queue, and Consume refuses a pool with keys unless Key is set.
	PerProcess bool

	// Inject adds headers, such as a trace's, to a task that is being published. Those whose
	// names start with Nats- or Poolgen- are left out.
	Inject func(context.Context, nats.Header)
	// Extract returns a context that has the values for the handler of a task with these headers.
	Extract func(context.Context, nats.Header) context.Context

	// Encode and Decode together replace encoding/json. Without them, Publish refuses a task that
	// would not arrive as it left, and a message with a field that T lacks becomes a dead letter.
	Encode func(T) ([]byte, error)
	Decode func([]byte) (T, error)

	// InFlight is the most tasks that a call of Consume has in its pool. The default is
	// the pool's Stats.Limit at the time, or twice that if the pool adapts. A keyed pool gets one
	// more for each open breaker. That number, up to 1,024, is multiplied by the size of the batches.
	//
	// While tasks are short, a worker also fetches ahead as many as it finished in the last 50 ms, up to
	// 1,000. If long tasks follow, the fetched ones wait for that worker. While tasks are long, it does
	// not fetch ahead.
	InFlight int
	// AckWait is how long the tasks of a worker that has gone silent wait before others
	// get them. It does not limit how long a task runs, since a worker reports progress at least
	// three times in each AckWait. The server uses the value of the worker that started last, but each
	// worker reports by its own. So lower it by at most half while older workers run. The default
	// is 30 seconds, and the least is 100 ms.
	AckWait time.Duration
	// Attempts is how many failed runs make a task a dead letter. The default is 5.
	Attempts int
	// Backoff is the delay after a task's first failure. It doubles with each later one, up
	// to an hour. The default is a second.
	Backoff time.Duration
	// Logger gets every failure. The default is slog.Default().
	Logger *slog.Logger
}

const (
	defaultInFlightLimit = 1024
	maxPartitions        = 1024
	minAckWait           = 100 * time.Millisecond
	maxBackoff           = time.Hour
)

// A name goes into subjects and the server's file names, where other characters have a meaning.
var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,200}$`)

func (c Config[T]) validate() error {
	switch {
	case !validName.MatchString(c.Name):
		return errors.New("Config.Name must have 1 to 200 ASCII letters, digits, - or _")
	case (c.Encode == nil) != (c.Decode == nil):
		return errors.New("Config.Encode and Config.Decode must be set together")
	case c.Replicas < 0, c.InFlight < 0, c.Attempts < 0:
		return errors.New("Config.Replicas, InFlight and Attempts must not be negative")
	case c.DuplicateWindow < 0:
		return errors.New("Config.DuplicateWindow must not be negative")
	case c.Partitions < 0 || c.Partitions > maxPartitions:
		return fmt.Errorf("Config.Partitions is %d, and must be between 0 and %d", c.Partitions, maxPartitions)
	case c.Partitions > 0 && c.Key == nil:
		return errors.New("Config.Partitions needs Config.Key")
	case c.AckWait != 0 && c.AckWait < minAckWait:
		return fmt.Errorf("Config.AckWait is %v, and must be at least %v", c.AckWait, minAckWait)
	case c.Backoff < 0 || c.Backoff > maxBackoff:
		return fmt.Errorf("Config.Backoff is %v, and must be between 0 and %v", c.Backoff, maxBackoff)
	}
	return nil
}

func (c Config[T]) withDefaults() Config[T] {
	c.AckWait = cmp.Or(c.AckWait, 30*time.Second)
	c.Partitions = cmp.Or(c.Partitions, 16)
	c.Attempts = cmp.Or(c.Attempts, 5)
	c.Backoff = cmp.Or(c.Backoff, time.Second)
	c.Logger = cmp.Or(c.Logger, slog.Default()).With("queue", c.Name)
	if c.Encode == nil {
		c.Encode = jsoncodec.NewEncoder[T]()
		c.Decode = jsoncodec.Decode[T]
	}
	return c
}

// backoffAfter returns the delay after a failure of the given attempt, counted from 1.
func (c Config[T]) backoffAfter(attempt uint64) time.Duration {
	delay := c.Backoff
	for ; attempt > 1 && delay < maxBackoff; attempt-- {
		delay *= 2
	}
	return min(delay, maxBackoff)
}
