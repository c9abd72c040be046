version: 1
pools:
  tiny:
    task: task
    handler: runTiny
    workers: 2 # each cell sets its own number
    queue: {kind: array, capacity: 1024}
    policy: block
