pools:
  Timed: {task: int, workers: 4, queue: {capacity: 8}, policy: abort, timings: true}
