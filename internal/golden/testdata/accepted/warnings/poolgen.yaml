# Neither the second worker nor the policy ever comes into play.
pools:
  Work:
    task: script.Task
    result: string
    handler: script.Task.Run
    workers: {core: 1, max: 2}
    queue: {kind: linked, capacity: unbounded}
    policy: abort
