package poolnats

import (
	"fmt"
	"strconv"
)

// names is a queue's name, from which all others come. Users' messages are stored under these,
// so they never change.
type names string

const (
	// workers is the consumer that all workers share. With Key it gets no messages, and only counts them.
	workers = "workers"
	// owners is the priority group of a partition's consumer.
	owners = "owners"
	// dueConsumer takes the delayed tasks to the task stream.
	dueConsumer = "due"
)

func (n names) taskStream() string  { return "POOLGEN_TASKS_" + string(n) }
func (n names) deadStream() string  { return "POOLGEN_DEAD_" + string(n) }
func (n names) delayStream() string { return "POOLGEN_DELAYED_" + string(n) }
func (n names) trialStream() string { return "POOLGEN_TRIALS_" + string(n) }

// taskSubject takes a key's token, or none for a queue without Key.
func (n names) taskSubject(token string) string { return withToken("poolgen.tasks."+string(n), token) }
func (n names) dueSubject(token string) string  { return withToken(n.delaySubject("due"), token) }

func (n names) deadSubject() string             { return "poolgen.dead." + string(n) }
func (n names) delaySubject(rest string) string { return "poolgen.delayed." + string(n) + "." + rest }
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
