pools:
  Work:
    task: script.Task
    result: string
    handler: script.Task.Run
    workers: 1
    queue: {kind: priority, by: rank, capacity: 3}
    policy: custom
    timings: true
    hooks:
      before: (*observer).before
      after: (*observer).after
      error: (*observer).failed
      drop: (*observer).dropped
      reject: (*observer).reject
      terminated: (*observer).terminated
