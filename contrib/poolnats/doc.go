// Package poolnats is a durable queue on NATS JetStream that feeds generated pools in any
// number of processes.
//
//	queue, err := poolnats.Open(ctx, js, poolnats.Config[Job]{Name: "resize"})
//	err = queue.Publish(ctx, job)  // anywhere
//	err = queue.Consume(ctx, pool) // in each worker, until ctx ends
//
// Delivery is at least once: a task may run again, even while an earlier run goes on, if
// a worker dies or loses the server. Handlers must be safe to repeat.
package poolnats
