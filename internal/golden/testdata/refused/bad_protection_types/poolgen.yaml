pools:
  NothingToCount: {task: Job, handler: neverFails, breaker: true}
  NothingForAKey: {task: Job, handler: neverFails, queue: {kind: keyed, by: Job.ID}, per_key: {breaker: true}}
  OwnMergeKey: {task: Job, coalesce: first}
  FloatMergeKey: {task: Job, coalesce: {by: Job.Cost}}
