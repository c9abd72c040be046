pools:
  Fetch:
    task: script.Task
    result: string
    handler: (*crawler).fetch
    workers: 4
    queue: {kind: keyed, by: host, capacity: unbounded}
    per_key: {concurrency: 2, rate: 5/s}
    retry: {attempts: 2, backoff: 1s, jitter: 0}
    pause: true
    hooks:
      retry: (*crawler).retrying
