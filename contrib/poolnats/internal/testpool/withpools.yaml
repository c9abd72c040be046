pools:
  Plain: {task: Job, workers: 4}
  Lossy: {task: Job, result: string, workers: 1, queue: synchronous, policy: discard}
  Batched: {task: Job, workers: 2, batch: {size: 5, wait: 1h}}
  Retrying: {task: Job, workers: 1, retry: {attempts: 2, backoff: 1ms}}
  Hooked: {task: Job, workers: 1, timeout: 1h, hooks: {after: After}}
  Keyed: {task: "*Job", workers: 4, queue: {kind: keyed, by: Job.Key}}
  Rated: {task: Job, workers: 4, rate: 100/s}
  KeyRated: {task: Job, workers: 4, queue: {kind: keyed, by: Job.Key}, per_key: {rate: 10/s}, rate: 100/s}
  Shedding: {task: Job, workers: 1, queue: {max_wait: 1ms}, pause: true}
  Breaking: {task: Job, workers: 4, breaker: {failures: 1, cooldown: 1h}}
  KeyBreaking:
    task: Job
    workers: 2
    queue: {kind: keyed, by: Job.Key}
    per_key: {breaker: {failures: 1, cooldown: 1h}}
    pause: true
  Merging: {task: Job, workers: 2, coalesce: {by: Job.Parity, running: true}}
  Adaptive: {task: Job, workers: {max: 200, adaptive: true}}
  Budgeted: {task: Job, workers: 4, weight: {by: Job.Cost, rate: 1000/s}}
