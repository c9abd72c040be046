pools:
  Sync:
    kind: scheduled
    task: string
    handler: (*controller).reconcile
    workers: 2
    queue: {kind: keyed}
    coalesce: first
    retry: {attempts: unbounded, backoff: 1s, jitter: 0}
    hooks:
      drop: (*controller).dropped
