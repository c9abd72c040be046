pools:
  Plain: &plain
    task: Job
    handler: Job.Run
    workers: 2
    timings: true
    hooks: {before: Job.Before, after: Job.After}
  Inline:
    <<: *plain
    workers: 1
    queue: {kind: synchronous}
    policy: caller-runs
    timeout: 1m
  Flow:
    <<: *plain
    pause: true
    timeout: 1m
    retry: {attempts: 3, backoff: 1s, jitter: 0}
