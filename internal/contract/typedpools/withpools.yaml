build: withpools
imports: {time: time}
pools:
  Number: {task: int, workers: 1, queue: {kind: priority}}
  NumberFlow: {task: int, workers: 1, queue: {kind: priority}, retry: 1}
  Moment: {task: time.Time, workers: 1, queue: {kind: priority}}
  MomentFlow: {task: time.Time, workers: 1, queue: {kind: priority}, retry: 1}
  Job: {task: Job, workers: 1, queue: {kind: priority, by: Job.Rank}}
  JobFlow: {task: Job, workers: 1, queue: {kind: priority, by: Job.Rank}, retry: 1}
  Fragile: {task: Fragile, result: int, workers: 1, queue: {kind: priority}}
  FragileFlow: {task: Fragile, result: int, workers: 1, queue: {kind: priority}, retry: 1}
  Key: {task: string, workers: 4, queue: {kind: keyed}}
  KeyFlow: {task: string, workers: 4, queue: {kind: keyed}, retry: 1}
  KeyScheduled: {kind: scheduled, task: string, workers: 4, queue: {kind: keyed}}
  Large: {task: int, result: "*Page", workers: 2}
  LargeFlow: {task: int, result: "*Page", workers: 2, retry: 1}
  Default: {task: int}
  Scheduled: {kind: scheduled, task: int}

  # Fork/join handlers with each list of results.
  Plain: {kind: forkjoin, task: Span, handler: plain}
  Failing: {kind: forkjoin, task: Span, handler: failing}
  Sum: {kind: forkjoin, task: Span, result: int, handler: sum}
  Checked: {kind: forkjoin, task: Span, result: int, handler: checked}
  Renamed: {kind: forkjoin, task: Step, handler: runStep, workers: 1}
