pools:
  Work:
    task: script.Task
    result: string
    handler: run
    workers: {core: 0, max: 2}
    queue: {capacity: 2}
