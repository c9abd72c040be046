pools:
  Number: {task: int, workers: 1, queue: {kind: priority}}
  NumberFlow: {task: int, workers: 1, queue: {kind: priority}, retry: 1}
  Moment: {task: time.Time, workers: 1, queue: {kind: priority}}
  MomentFlow: {task: time.Time, workers: 1, queue: {kind: priority}, retry: 1}
  Job: {task: job, workers: 1, queue: {kind: priority, by: job.rank}}
  JobFlow: {task: job, workers: 1, queue: {kind: priority, by: job.rank}, retry: 1}
  Fragile: {task: fragile, result: int, workers: 1, queue: {kind: priority}}
  FragileFlow: {task: fragile, result: int, workers: 1, queue: {kind: priority}, retry: 1}
  Key: {task: string, workers: 4, queue: {kind: keyed}}
  KeyFlow: {task: string, workers: 4, queue: {kind: keyed}, retry: 1}
  KeyScheduled: {kind: scheduled, task: string, workers: 4, queue: {kind: keyed}}
  Large: {task: int, result: "*page", workers: 2}
  LargeFlow: {task: int, result: "*page", workers: 2, retry: 1}
  Default: {task: int}
  Scheduled: {kind: scheduled, task: int}
imports: {time: time}
