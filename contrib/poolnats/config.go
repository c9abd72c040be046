package poolnats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"time"
)

// Config describes a queue of tasks of type T. Only Name is required.
type Config[T any] struct {
	// Name is the same in every process, and has only ASCII letters, digits, - and _.
	Name string
	// Replicas is how many servers of a cluster store a task. It applies only when the
	// queue is first made. The default is 1.
	Replicas int

	// Encode and Decode together replace encoding/json.
	Encode func(T) ([]byte, error)
	Decode func([]byte) (T, error)

	// InFlight is the most tasks that a call of Consume has in its pool. The default is
	// the pool's max at the time, up to 1,024.
	InFlight int
	// AckWait is how long the tasks of a worker that has gone silent wait before others
	// get them. It does not limit how long a task runs. All workers share the value of the
	// one that started last, so lower it by at most half while older ones run. The default
	// is 30 seconds, and the least is 100 ms.
	AckWait time.Duration
	// Attempts is the delivery from which on a failure is final. The default is 5.
	Attempts int
	// Backoff is the delay after a task's first failure. It doubles with each later one, up
	// to an hour. The default is a second.
	Backoff time.Duration
	// Logger gets every failure. The default is slog.Default().
	Logger *slog.Logger
}

const (
	defaultInFlightLimit = 1024
	leastAckWait         = 100 * time.Millisecond
	longestBackoff       = time.Hour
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
	case c.AckWait != 0 && c.AckWait < leastAckWait:
		return fmt.Errorf("Config.AckWait is %v, and must be at least %v", c.AckWait, leastAckWait)
	case c.Backoff < 0 || c.Backoff > longestBackoff:
		return fmt.Errorf("Config.Backoff is %v, and must be between 0 and %v", c.Backoff, longestBackoff)
	}
	return nil
}

func (c Config[T]) withDefaults() Config[T] {
	c.AckWait = cmp.Or(c.AckWait, 30*time.Second)
	c.Attempts = cmp.Or(c.Attempts, 5)
	c.Backoff = cmp.Or(c.Backoff, time.Second)
	c.Logger = cmp.Or(c.Logger, slog.Default()).With("queue", c.Name)
	if c.Encode == nil {
		c.Encode = func(task T) ([]byte, error) { return json.Marshal(task) }
		c.Decode = func(data []byte) (task T, err error) {
			err = json.Unmarshal(data, &task)
			return task, err
		}
	}
	return c
}

// backoffAfter returns the delay after a failure of the given delivery, counted from 1.
func (c Config[T]) backoffAfter(delivery uint64) time.Duration {
	delay := c.Backoff
	for ; delivery > 1 && delay < longestBackoff; delivery-- {
		delay *= 2
	}
	return min(delay, longestBackoff)
}
