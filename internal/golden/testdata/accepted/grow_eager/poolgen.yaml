pools:
  Work:
    task: script.Task
    result: string
    handler: run
    workers: {core: 1, max: 3, keep_alive: 5s, grow: eager}
    queue: {capacity: 1}
