pools:
  Work:
    task: script.Task
    result: string
    handler: run
    # Both core and max are written, so grow is when-full.
    workers: {core: 1, max: 3, keep_alive: 30s}
    queue: {capacity: 2}
    policy: abort
