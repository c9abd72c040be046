pools:
  Plain: {task: Job, workers: 4}
  Lossy: {task: Job, result: string, workers: 1, queue: synchronous, policy: discard}
  Keyed: {task: "*Job", workers: 4, queue: {kind: keyed, by: Job.Key}}
