pools:
  Tree:
    kind: forkjoin
    task: script.Task
    result: string
    handler: walk
    workers: 2
    queue: {capacity: 1}
