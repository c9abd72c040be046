package poolnats

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// defaultConsumerLimit is how many consumers nats-server 2.15 allows a stream, unless that or its account has a limit.
const defaultConsumerLimit = 1000

// consumersFor returns how many consumers a task stream needs: one for each partition, and one that counts the workers.
func consumersFor(partitions int) int { return partitions + 1 }

// makeRoomForPartitions refuses a task stream that cannot have all its consumers. One that was made
// without max_consumers gets that setting if it needs it, since its partitions are fixed for good.
func (q *Queue[T]) makeRoomForPartitions(ctx context.Context, tasks *jetstream.StreamInfo) error {
	config := tasks.Config
	needed := consumersFor(q.partitions)
	switch {
	case tasks.State.Consumers >= needed, config.MaxConsumers >= needed:
		return nil
	case config.MaxConsumers > 0:
		return fmt.Errorf("stream %s exists, but its max_consumers is %d, and its %d partitions need %d",
			config.Name, config.MaxConsumers, q.partitions, needed)
	case needed <= defaultConsumerLimit:
		return nil
	}
	config.MaxConsumers = needed
	if _, err := q.js.UpdateStream(ctx, config); err != nil {
		return fmt.Errorf("stream %s needs a max_consumers of %d for its %d partitions: %w", config.Name, needed, q.partitions, err)
	}
	return nil
}
