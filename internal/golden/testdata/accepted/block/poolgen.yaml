version: 1
pools:
  Work:
    task: script.Task
    result: string
    handler: run
    workers: 2
    queue: {kind: array, capacity: 2}
    policy: block
