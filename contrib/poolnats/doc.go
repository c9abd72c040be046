// Package poolnats is a durable queue on NATS JetStream that feeds generated pools in
// any number of processes. Each process that calls [Queue.Consume] is called a worker.
//
//	queue, err := poolnats.Open(ctx, js, poolnats.Config[Job]{Name: "resize"})
//	err = queue.Publish(ctx, job)  // anywhere
//	err = queue.Consume(ctx, pool) // in each worker, until ctx ends
//
// Delivery is at least once: a task may run again, even while an earlier run goes on, if
// a worker dies or loses the server. Handlers must be safe to repeat.
//
// The package owns a queue's streams, the format of its messages, and what follows a task's
// success or failure. On the server it touches only streams whose names start with POOLGEN_,
// their consumers, and subjects that start with "poolgen.".
//
// The page docs/nats.md in poolgen's repository has the common cases, and the streams and permissions that a
// queue needs. The sections below have the details.
//
// # Attempts
//
// Only failed runs count towards Config.Attempts, the back-off and pools.Attempt. A task spends no
// attempt if it goes back without a run, is cut off by a shutdown, or dies with its worker. In a pool
// with retry, pools.Attempt counts that pool's own attempts instead.
//
// The queue obeys pools.Permanent and pools.RetryAfter, unless the error comes from another pool whose
// retry has already acted on it. A task's throttled runs are counted across all workers. A pool with retry
// first makes its own runs, and the queue counts those as one.
//
// A task that has had more than Attempts + 2 deliveries, not counting throttled runs, may be killing its
// process. So its call of Consume runs it alone, and it becomes a dead letter if the process dies during
// two such runs. If a dead letter cannot be stored, its task stays queued and is delivered again.
//
// A task that expires under the spec's queue.max_wait stays with its worker. It is submitted again after a
// pause that grows from 10 ms to 1 s, and spends no attempt and no delivery. With Config.Key it keeps
// its place. The pool's Stats.Expired and hooks.drop see each expiry. If the handler itself returns
// pools.ErrExpired, that is an ordinary failure.
//
// # JSON
//
// With the default codec, Publish refuses a task that JSON would change. Examples are an unexported field
// that is not zero, an int in an any, a string that is not UTF-8, and fields beside an embedded time.Time.
// Tag a field `json:"-"` if it may be lost. These differences are allowed:
//
//   - nil for an empty slice or map
//   - a time's location and monotonic reading
//   - the spacing of a json.RawMessage
//   - for a type that encodes itself, any difference that its Equal or Cmp method ignores
//
// A message becomes a dead letter at once if it is null for a type that cannot be nil, or has a field
// that the type lacks. The letter's error names that field.
//
// # Order
//
// With Config.Key, the server gives each partition to one worker, its owner. A delayed or replayed task
// takes its place in the order when it joins the queue. The pool gets one task of a key at a time, so
// a batch never has two.
//
//   - The partitions of a worker that dies move to others after AckWait.
//   - A round trip to the server must take under a quarter of AckWait, and under a second. On a slower
//     link a worker keeps its partitions, starts none of their tasks, and logs a warning.
//   - A worker that owns more than an even share of the partitions, rounded up, hands the rest over. Such a
//     partition stops starting tasks within a second, and moves once its running ones have ended. If that takes
//     longer than AckWait, the partition stays, and the next try waits twice as long.
//   - When Consume ends, a partition's waiting tasks go back once its running ones have ended.
//   - The owner retries a failed task itself, so a change of owners cuts the back-off short.
//   - While the pool has a free slot or a key is backing off, the owner fetches more of a partition to find
//     keys that can run. It holds up to 1,000 tasks or 8 MiB for each partition. The request that crosses
//     8 MiB may bring another 8 MiB, or twice max_payload if that is more. While the owner waits for an
//     earlier owner's tasks or for a lost delivery, it may take four more tasks a second.
//
// Without Config.Key, a pool can order only the tasks that it has, so raise Config.InFlight above the pool's
// limit to give it a choice. A retried or expired task then runs after later tasks of its key.
//
// # Rates
//
// Unless Config.PerProcess is set, the workers divide the pool's rate and weight.rate. They find each other
// by heartbeats.
//
//   - The rate is divided evenly among the workers that have lately used it, so an idle worker takes none.
//     If a worker is too slow to use its part, the remainder goes unused.
//   - The parts change at once when a worker joins, stops or calls Configure, and two seconds after one dies.
//   - The burst is divided among all workers, and rounded down, but each keeps at least one token. So if there
//     are more workers than the burst, each may still start a task at the same moment. A worker that joins
//     busy ones starts with one token.
//   - Under weight.rate, each worker may start one run beyond the budget.
//   - Each worker divides its own pool's rate. If those rates differ, the queue runs at their mean.
//   - A pool that serves several calls of Consume counts once in each queue, and keeps to the smallest of its
//     parts. That part also limits tasks that are submitted to the pool directly. The pool has its whole
//     rate back when the last call returns.
//   - Under per_key.rate, the new owner of a partition starts with a full burst for each key.
//
// # When a delayed task is due
//
// A crash of the server may repeat a task that joined the queue within about the last second. Due tasks
// join two at a time, so many at once take a round of replication for each two.
//
// If storage is full when a task comes due, the task joins the queue once there is room for a copy of it.
// A worker logs a warning until then. Workers find such tasks by reading the schedules in the background.
// That takes about six seconds, or longer if there are many thousands of schedules.
//
// # Consumers
//
// The workers share the task stream's consumer "workers". With Config.Key, each partition also has a consumer
// "partition-N". A task's subject then ends in a hash of its key, and the server stores the task under
// poolgen.partition.name.N, where "name" stands for Config.Name.
//
// A worker resets any setting of a consumer that could skip or hold up a task. It keeps the metadata, a pause,
// and the limits on requests.
//
// # Messages
//
// A message is the encoded task, with the header "Poolgen-Format: 1". One without the header is read as
// format 1. A message of a later format stays queued for a newer worker, and is offered again after each
// AckWait. With Config.Key, it holds up its key until a newer worker owns the partition.
//
// A dead letter has the task's body and format, and these headers:
//
//	Poolgen-Error       the first KiB of the error, on one line
//	Poolgen-Deliveries  how often the task was delivered
//	Poolgen-Id          the task's id, percent-encoded, if it had one
//	Poolgen-Key         with Config.Key, the hash of the task's key
//
// If another publisher's message leaves no room for these headers, it cannot become a dead letter, and stays queued.
//
// A record in the stream POOLGEN_ATTEMPTS_name has the number of attempts as its body. The number of throttled runs,
// if there are any, is in the header Poolgen-Throttled.
//
// # Domains
//
// Subjects cross a leaf node's link. So a queue that is made in a JetStream domain has the domain in its
// subjects and its consumers' names, as in poolgen.tasks.resize@edge and workers@edge. It keeps those
// names if the domain changes.
//
// Open refuses a new queue if another JetStream within reach stores the same subjects. It makes the same check
// for an existing queue that is in a domain but has no domain in its names. To check, it sends the dead letters'
// subject an empty message that no stream stores, and waits up to half a second for answers.
//
// # Workers built from older versions
//
// A worker that does not know Poolgen-Throttled ignores it, and drops it when it counts a failure. A worker
// from before Config.Key existed may share a queue without Key. It ignores pools.Permanent, pools.RetryAfter
// and trace headers, and erases the consumer's metadata. If one task keeps killing such a worker, the tasks
// that run beside it become dead letters too.
package poolnats
