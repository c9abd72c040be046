pools:
  Work:
    task: script.Task
    result: string
    workers: 1
    queue: {capacity: 2}
