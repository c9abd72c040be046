version: 1
pools:
  # Each run sets its own number of workers, and some their own capacity.
  array: &plain
    task: task
    handler: runTask
    queue: {kind: array, capacity: 1024}
    policy: block
  linked: {<<: *plain, queue: {kind: linked, capacity: 1024}}
  synchronous: {<<: *plain, queue: synchronous}
  priority: {<<: *plain, queue: {kind: priority, capacity: 1024, by: task.rank}}
  keyed: {<<: *plain, queue: {kind: keyed, capacity: 1024, by: task.key}}
  contextual: {<<: *plain, handler: runWithContext}
  answering: {<<: *plain, handler: answer, result: int64}
  walking: {task: task, result: int64}
  timed: {<<: *plain, timings: true}
  timer: {kind: scheduled, task: task, handler: runTask}
  fib: {kind: forkjoin, task: int, result: int, handler: fibForked}
  sum: {kind: forkjoin, task: "[]float64", result: float64, handler: sumForked}
  pair: {kind: forkjoin, task: int, result: int, handler: fibBoth}

  # Flow pools.
  held: {task: task, handler: runTask, queue: {kind: linked, capacity: unbounded}, pause: true}
  retry: {<<: *plain, handler: succeed, retry: 3}
  paced: {<<: *plain, rate: 20000/s}
  polite:
    task: task
    handler: runTask
    queue: {kind: keyed, by: task.key, capacity: unbounded}
    per_key: {rate: 10/s}
    pause: true
  retrying:
    task: task
    handler: failOnce
    queue: {kind: keyed, by: task.key, capacity: unbounded}
    per_key: {concurrency: unbounded}
    retry: 2
    pause: true
    hooks: {retry: ignoreRetry}
  merging:
    task: int64
    handler: reconcile
    queue: {kind: keyed, capacity: unbounded}
    coalesce: first
    retry: {attempts: unbounded, backoff: 5ms}
  batching: {<<: *plain, handler: runBatch, batch: {size: 256, wait: 10ms}}
  limited:
    <<: *plain
    queue: {kind: keyed, by: task.key, capacity: 1024}
    per_key: {concurrency: 64, rate: {limit: 1000000000/s, burst: 1000}}
