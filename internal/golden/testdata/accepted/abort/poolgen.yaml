pools:
  Work:
    task: script.Task
    result: string
    handler: run
    workers: 2
    queue: {capacity: 1}
    policy: abort
