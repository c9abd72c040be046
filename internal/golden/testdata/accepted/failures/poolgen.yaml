pools:
  Work:
    task: script.Task
    result: string
    handler: run
    workers: 1
    queue: {capacity: 4}
    panic: recover
