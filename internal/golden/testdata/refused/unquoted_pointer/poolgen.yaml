pools:
  Work:
    handler: run
    task: *Job
