pools:
  Default:
    kind: scheduled
    task: Job
    workers: 1
  Java:
    kind: scheduled
    task: Job
    workers: 1
    schedule:
      missed: catch-up
      on_failure: stop
      delayed_after_shutdown: run
      periodic_after_shutdown: run
