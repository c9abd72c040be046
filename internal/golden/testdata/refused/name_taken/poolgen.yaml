pools:
  Work: {task: Job, handler: run}
