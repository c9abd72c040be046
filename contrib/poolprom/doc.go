// Package poolprom reports the statistics of generated pools to Prometheus.
//
// It calls only a pool's Name and Stats, and starts no goroutine: each scrape takes a snapshot.
// It adds collectors only to the registry that [Register] is given. The file alerts.yml, in this
// package's directory, has alerts to copy.
//
// # Queries
//
// The share of the queue that is taken:
//
//	poolgen_tasks_queued / (poolgen_queue_capacity > 0)
//
// At 1 the queue is full, so alert before that. Tasks that are not yet due count, since they take slots.
// Tasks that the pool's own handlers submit can take it past 1. A synchronous queue has no such share, and
// an unbounded one always has 0.
//
// The share of the limit on workers that is in use:
//
//	poolgen_tasks_active / poolgen_workers_limit unless poolgen_batches_total > 0
//
// It can pass 1 just after the limit falls. It can also pass 1 while tasks wait for their own pool or in
// a fork/join pool's Block, since other tasks then run in their place.
//
// That query leaves out a pool with batch, once its first batch has ended. There one worker with a batch
// of 100 adds 100 active tasks, and no metric has the busy workers, so go by the backlog.
//
// The tasks shed per second under queue.max_wait:
//
//	sum by (pool) (rate(poolgen_tasks_expired_total[5m]))
//
// The slots that periodic tasks have skipped in the last hour:
//
//	sum by (pool) (increase(poolgen_slots_missed_total[1h]))
package poolprom
