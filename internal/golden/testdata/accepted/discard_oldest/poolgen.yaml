pools:
  Work:
    task: script.Task
    workers: 1
    queue: {kind: linked, capacity: 2}
    policy: discard-oldest
    timeout: 5s
