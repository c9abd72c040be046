package poolnats

import (
	"fmt"
	"strconv"
	"strings"
)

// names is a queue's name, from which those of its streams, subjects and consumers are made. Users'
// messages are stored under these, so they never change.
//
// For a queue that was made in a JetStream domain it is name@domain. Every subject has the domain
// too, since subjects cross a leaf node's link. So does every consumer, since the subject of an
// acknowledgement has only the names of the stream and the consumer. A stream has the name alone.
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
	// sharedConsumer is the consumer that all workers share. With Config.Key it gets no messages, and
	// only counts the workers.
	sharedConsumer = "workers"
	// dueConsumer takes scheduled tasks to the task stream once they are due.
	dueConsumer = "due"
)

func partitionConsumer(partition int) string { return "partition-" + strconv.Itoa(partition) }

func (n names) taskStream() string    { return "POOLGEN_TASKS_" + n.queueName() }
func (n names) deadStream() string    { return "POOLGEN_DEAD_" + n.queueName() }
func (n names) delayStream() string   { return "POOLGEN_DELAYED_" + n.queueName() }
func (n names) cronStream() string    { return "POOLGEN_CRON_" + n.queueName() }
func (n names) attemptStream() string { return "POOLGEN_ATTEMPTS_" + n.queueName() }
func (n names) trialStream() string   { return "POOLGEN_TRIALS_" + n.queueName() }
func (n names) idStream() string      { return "POOLGEN_IDS_" + n.queueName() }

// taskSubject is where a task is published. It takes a key's token, which is empty without Config.Key.
func (n names) taskSubject(token string) string { return withToken("poolgen.tasks."+string(n), token) }

// dueSubject is where the server copies a delayed task when it is due. It takes a key's token too.
func (n names) dueSubject(token string) string { return withToken(n.delaySubject("due"), token) }

// lineSubject is where a repeating schedule is stored. It takes the token of the schedule's id.
func (n names) lineSubject(token string) string { return n.cronSubject("line." + token) }

// slotSubject is where the server copies the task of a repeating schedule each time that it is due.
// It takes the tokens of the schedule's id and of the task's key.
func (n names) slotSubject(id, key string) string { return n.cronSubject("slot." + id + "." + key) }

func (n names) deadSubject() string             { return "poolgen.dead." + string(n) }
func (n names) rateSubject() string             { return "poolgen.rate." + string(n) }
func (n names) dueDeliverSubject() string       { return "poolgen.due." + string(n) }
func (n names) delaySubject(rest string) string { return "poolgen.delayed." + string(n) + "." + rest }
func (n names) cronSubject(rest string) string  { return "poolgen.cron." + string(n) + "." + rest }
func (n names) idSubject(hash string) string    { return "poolgen.ids." + string(n) + "." + hash }
func (n names) trialSubject(task string) string { return "poolgen.trials." + string(n) + "." + task }

func (n names) attemptSubject(task string) string {
	return "poolgen.attempts." + string(n) + "." + task
}

func (n names) partitionSubject(part string) string {
	return "poolgen.partition." + string(n) + "." + part
}

// partitionFunction makes the server hash a subject's first wildcard to a number of partitions.
const partitionFunction = "{{partition(%d,1)}}"

// partitionTransform returns the destination of the transform that sorts tasks into partitions.
func (n names) partitionTransform(partitions int) string {
	return n.partitionSubject(fmt.Sprintf(partitionFunction, partitions))
}

func withToken(subject, token string) string {
	if token == "" {
		return subject
	}
	return subject + "." + token
}
