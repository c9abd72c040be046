pools:
  Work:
    doc: It exists to be shut down.
    task: script.Task
    result: string
    handler: run
    workers: 2
    queue: {capacity: 3}
