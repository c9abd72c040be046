build: withpools
pools:
  Plain: &common
    task: Job
    result: string
    handler: (*Script).run
    workers: 2
    inspect: true
    hooks: &hooks {before: (*Script).before, after: (*Script).after}
  Keyed: {<<: *common, queue: &keyed {kind: keyed, by: Job.Key}, timeout: 1000h}
  Ranked: {<<: *common, queue: {kind: priority, by: Job.Rank}}
  Direct: {<<: *common, queue: synchronous, workers: {max: 2, core: 2, start: (*Script).start}}
  Helping: {<<: *common, queue: linked, policy: caller-runs}
  Tree: {<<: *common, kind: forkjoin, handler: (*Script).split}
  Timed: {<<: *common, kind: scheduled}
  CatchUp: &catchUp
    <<: *common
    kind: scheduled
    schedule: {missed: catch-up}
    hooks: {<<: *hooks, error: (*Script).failed}
  Flow:
    <<: *common
    workers: {max: 2, core: 2, start: (*Script).start}
    queue: *keyed
    per_key: {concurrency: 1, rate: {limit: 1000000/s, burst: 1000000}}
    retry: &retry {attempts: 3, backoff: 1s, jitter: 0}
    pause: true
    timeout: 1000h
  Batch: {<<: *common, handler: (*Script).runBatch, queue: *keyed, batch: {size: 2, wait: 1s}, retry: *retry, hooks: {after: (*Script).after}}
  FlowTimed: {<<: *common, kind: scheduled, queue: *keyed, retry: *retry}
  FlowCatchUp: {<<: *catchUp, queue: *keyed}
  Secret: {task: string, workers: 1}
