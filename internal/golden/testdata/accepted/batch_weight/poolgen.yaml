pools:
  Store:
    task: script.Task
    result: string
    handler: (*store).insert
    workers: 1
    batch: {size: 3, wait: 50ms, weight: 6}
    weight: {by: size, limit: 10}
