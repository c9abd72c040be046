pools:
  Spellings:
    task: Job
    workers: {max: 8, adaptive: 4}
    queue: {timeout: 1s}
    retry: {max_elapsed_time: 10m}
    weight: {by: Job.Size, rate: 10mb/s}
    circuit_breaker: true
  NoBound: {task: Job, workers: {adaptive: true}}
  HasCore: {task: Job, workers: {core: 2, max: 8, adaptive: true}}
  HighFloor: {task: Job, workers: {max: 8, adaptive: {min: 9}}}
  Timed: {task: Job, kind: scheduled, queue: {max_wait: 1s}, coalesce: {running: true}}
  NeverFills: {task: Job, queue: {max_wait: 5ms}, batch: {size: 10, wait: 5ms}}
  Newest: {task: Job, coalesce: {keep: latest, running: true}, weight: {by: Job.Size}}
  Urgent: {task: int, queue: priority, coalesce: first}
  Forks: {task: Job, kind: forkjoin, handler: split, breaker: true}
