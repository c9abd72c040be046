pools:
  Spellings:
    task: Job
    queue: {kind: keyed, by: Job.ID}
    retry: {attempts: -1, jitter: 20}
    rate: 100 per month
    per_key: {rate: 5/M}
    weight: {by: Job.Size, limit: 64mb}
    pause: maybe
  NoBurst: {task: Job, rate: {limit: 5/s, burst: 0}}
  NoQueue: {task: Job, preset: cached, rate: 5/s}
  CallerEscapes: {task: Job, policy: caller-runs, retry: 3}
  NoKeys: {task: Job, per_key: {concurrency: 2}}
  MergedTurns: {task: int, queue: keyed, coalesce: first, per_key: {concurrency: 2}}
  TimedBatch: {task: Job, kind: scheduled, batch: 10}
  Weightless: {task: Job, batch: {size: 10, weight: 1MiB}}
  Grows: {task: Job, retry: 3, workers: {core: 1, max: 2}}
