pools:
  Plain:
    task: Job
    handler: Job.Run
    workers: {core: 4, max: 4}
    queue: linked
    timings: true
    inspect: true
  Evicting: {task: Job, handler: Job.Run, workers: 4, queue: {capacity: 8}, policy: discard-oldest}
  Flow:
    kind: scheduled
    task: Job
    handler: Job.Run
    workers: 4
    retry: {attempts: 5, backoff: 100ms, jitter: 0}
    rate: {limit: 10000/s, burst: 100}
    breaker: {failures: 100000}
    pause: true
  Batch: {task: Job, handler: RunBatch, workers: 4, batch: {size: 100, wait: 1m}, rate: 1000/s}
  Merging: {task: Job, handler: Job.Run, workers: 16, queue: {kind: keyed, by: Job.Key}, coalesce: latest}
  Secret: {task: string, workers: 1, inspect: true}
