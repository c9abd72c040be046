version: 1
pools:
  delivery:
    task: event
    handler: (*courier).deliver
    workers: 8
    queue: {kind: keyed, by: event.Account, capacity: 256}
    policy: abort
    timeout: 30s
    hooks: {error: (*courier).failed}
