pools:
  Work:
    task: script.Task
    result: string
    handler: script.Task.Run
    workers: 1
    queue: {capacity: 2}
