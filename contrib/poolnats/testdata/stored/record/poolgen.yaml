pools:
  Work: {task: Job, workers: 1}
