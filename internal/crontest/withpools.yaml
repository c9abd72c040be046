build: withpools
pools:
  Plain: {kind: scheduled, task: string, workers: 1}
  Flow: {kind: scheduled, task: string, workers: 1, queue: keyed, schedule: {missed: catch-up}}
