version: 1
pools:
  fetch:
    task: page
    handler: (*crawler).fetch
    workers: 32
    queue: {kind: keyed, by: page.host}
    per_key: {concurrency: 2, rate: 5/s}
    retry: {attempts: 4, backoff: 1s}
    pause: true
    timeout: 30s
    hooks: {retry: (*crawler).retrying, error: (*crawler).failed}
