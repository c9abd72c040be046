pools:
  OneOfBatch: {task: Job, handler: one, batch: 10}
  NoBatch: {task: Job, handler: many}
  ErrorEach: {task: Job, handler: each, batch: 10}
  MethodOfOne: {task: Job, handler: Job.Run, batch: 10}
  RunsItself: {task: func() error, batch: 10}
  NothingToRetry: {task: Job, handler: neverFails, retry: 3}
  NoDelay: {task: Job, retry: 3, hooks: {retry: retried}}
  FloatWeight: {task: Job, weight: {by: Job.Cost}}
  OwnKey: {task: Job, queue: keyed}
  OwnPriority: {task: Job, queue: priority}
