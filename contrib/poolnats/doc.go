// Package poolnats is a durable queue on NATS JetStream that feeds generated pools in any
// number of processes.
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
package poolnats
