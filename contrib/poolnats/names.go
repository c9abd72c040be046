package poolnats

import (
	"fmt"
	"strconv"
	"strings"
)

// names is a queue's name, from which all others come. Users' messages are stored under these,
// so they never change.
//
// For a queue that was made in a JetStream domain it is name@domain. Every subject and, through
// consumerName, every consumer must have all of that: subjects cross a leaf node's link, and those of
// acknowledgements have only the names of the stream and the consumer. Streams have the name alone.
type names string

// queueName returns Config.Name.
func (n names) queueName() string {
	name, _, _ := strings.Cut(string(n), "@")
	return name
}

// consumerName returns what the server calls one of the queue's consumers.
func (n names) consumerName(role string) string {
	return role + strings.TrimPrefix(string(n), n.queueName())
}

const (
	// workers is the consumer that all workers share. With Key it gets no messages, and only counts them.
	workers = "workers"
	// owners is the priority group of a partition's consumer.
	owners = "owners"
	// dueConsumer takes the delayed tasks to the task stream.
	dueConsumer = "due"
)

func (n names) taskStream() string  { return "POOLGEN_TASKS_" + n.queueName() }
func (n names) deadStream() string  { return "POOLGEN_DEAD_" + n.queueName() }
func (n names) delayStream() string { return "POOLGEN_DELAYED_" + n.queueName() }
func (n names) trialStream() string { return "POOLGEN_TRIALS_" + n.queueName() }
func (n names) idStream() string    { return "POOLGEN_IDS_" + n.queueName() }

// taskSubject takes a key's token, or none for a queue without Key.
func (n names) taskSubject(token string) string { return withToken("poolgen.tasks."+string(n), token) }
func (n names) dueSubject(token string) string  { return withToken(n.delaySubject("due"), token) }

func (n names) deadSubject() string             { return "poolgen.dead." + string(n) }
func (n names) dueDeliverSubject() string       { return "poolgen.due." + string(n) }
func (n names) delaySubject(rest string) string { return "poolgen.delayed." + string(n) + "." + rest }
func (n names) idSubject(hash string) string    { return "poolgen.ids." + string(n) + "." + hash }
func (n names) trialSubject(task string) string { return "poolgen.trials." + string(n) + "." + task }
func (n names) partitionSubject(part string) string {
	return "poolgen.partition." + string(n) + "." + part
}

// partitionFunction is the server's, and takes the number of partitions.
const partitionFunction = "{{partition(%d,1)}}"

func (n names) partitioning(partitions int) string {
	return n.partitionSubject(fmt.Sprintf(partitionFunction, partitions))
}

func partitionConsumer(partition int) string { return "partition-" + strconv.Itoa(partition) }

func withToken(subject, token string) string {
	if token == "" {
		return subject
	}
	return subject + "." + token
}
