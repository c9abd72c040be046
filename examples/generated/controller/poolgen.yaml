version: 1
pools:
  sync:
    kind: scheduled
    task: string # a file's name, which is also its key
    handler: (*controller).reconcile
    workers: 4
    queue: {kind: keyed}
    coalesce: first
    retry: {attempts: unbounded, backoff: 100ms, max_backoff: 5m}
    hooks: {retry: (*controller).retrying, error: (*controller).failed}
