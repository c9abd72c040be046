# The rates are too high to matter until a test lowers them.
build: withpools
pools:
  Plain:
    <<: &common
      task: Job
      result: string
      handler: (*Script).run
      workers: {core: 1} # which stays, so that tests can count workers and timers over days
      pause: true
      retry: {attempts: 3, backoff: 1s, max_backoff: 1m, jitter: 0}
      hooks:
        <<: &hooks
          before: (*Script).before
          after: (*Script).after
          error: (*Script).failed
          drop: (*Script).drop
          retry: (*Script).retry
          terminated: (*Script).terminated
    rate: &fast {limit: 1000000/s, burst: 1000000}
    weight: &weight {by: Job.Weight}
  Keyed:
    <<: *common
    queue: &keyed {kind: keyed, by: Job.Key}
    per_key: {rate: *fast}
    rate: *fast
    weight: *weight
  Abort: &limited
    <<: *common
    queue: *keyed
    per_key: {capacity: 1}
    weight: {by: Job.Size, limit: 10}
    policy: abort
  Discard: {<<: *limited, policy: discard}
  Custom: {<<: *limited, policy: custom, hooks: {<<: *hooks, reject: (*Script).reject}}
  First: {<<: *common, queue: *keyed, coalesce: first}
  Latest: {<<: *common, queue: *keyed, coalesce: latest}
  Batch:
    <<: *common
    handler: (*Script).runBatch
    batch: {size: 3, wait: 1s, weight: 100}
    weight: *weight
    rate: *fast
    timeout: 1h
    retry: {attempts: 3, backoff: 1s, jitter: 0.5}
  KeyedBatch:
    <<: *common
    handler: (*Script).runBatch
    queue: *keyed
    per_key: {concurrency: 1}
    batch: {size: 3, wait: 1s}
  # These differ only in a hook, which keeps the second from bundling its tasks.
  Bundled: &bundled
    <<: *common
    handler: (*Script).runBatch
    queue: *keyed
    per_key: {concurrency: 2}
    batch: {size: 6, wait: 1s}
    weight: *weight
    hooks: &outer {error: (*Script).failed, drop: (*Script).drop, retry: (*Script).retry}
  Unbundled: {<<: *bundled, hooks: {<<: *outer, before: (*Script).before}}
  # So do these in inspect, and they have no batches.
  BundledSingly: &singly {<<: *common, queue: *keyed, per_key: {concurrency: 2}, weight: *weight}
  UnbundledSingly: {<<: *singly, inspect: true}
  Timed:
    <<: *common
    kind: scheduled
    queue: {<<: *keyed, capacity: 1024}
    per_key: {concurrency: 1}
    policy: abort
    schedule: {on_failure: stop}
  Sync: {<<: *common, kind: scheduled, queue: *keyed, coalesce: first}
  # These protect themselves. Their max_wait is too long to matter until a test lowers it.
  Guarded:
    <<: *common
    queue: &patient {max_wait: 1000h}
    breaker: &tolerant {failures: 1000000}
    weight: &budget {by: Job.Weight, rate: 100/s}
    retry: &forAnHour {attempts: 3, backoff: 1s, max_backoff: 1m, jitter: 0, within: 1h}
    timeout: 2h
  GuardedKeys:
    <<: *common
    queue: &patientKeys {<<: *keyed, max_wait: 1000h}
    per_key: {concurrency: 1, breaker: true}
    coalesce: {by: Job.Topic, keep: latest}
    retry: *forAnHour
  Joining: {<<: *common, queue: *patient, coalesce: {by: Job.Topic, running: true}}

  # These have no hooks.
  Ranked:
    task: Job
    result: string
    handler: (*Script).runOn
    workers: {max: 1, core: 1, state: "*Conn", start: (*Script).start, stop: (*Script).stop}
    queue: {kind: priority, by: Job.Rank}
    timeout: 10s
    rate: *fast
    retry: 5
    timings: true
  BareSync:
    <<: &bare
      task: Job
      result: string
      handler: (*Script).run
      workers: 1
      pause: true
      retry: {attempts: 3, backoff: 1s, max_backoff: 1m, jitter: 0}
    kind: scheduled
    queue: *keyed
    coalesce: first
  BareBatch: {<<: *bare, handler: (*Script).runBatch, batch: {size: 3, wait: 1s}}
  BareLatest: {<<: *bare, queue: *keyed, coalesce: latest}
  BareBudget: {<<: *bare, weight: *budget}
  BareJoining: {<<: *bare, queue: *keyed, coalesce: {running: true}}
  BareRanked: {<<: *bare, queue: {kind: priority, by: Job.Rank}}
  Lasting: {<<: *bare, kind: scheduled, schedule: {periodic_after_shutdown: run}}
  Starting:
    <<: *bare
    handler: (*Script).runOn
    workers: {max: 1, state: "*Conn", start: (*Script).start}
    queue: *keyed
    coalesce: first
  GuardedBatch:
    <<: *bare
    handler: (*Script).runBatch
    batch: {size: 3, wait: 1s}
    queue: *patient
    breaker: true
    weight: *budget
    coalesce: {by: Job.Topic}
  JoiningKeys: {<<: *bare, queue: *patientKeys, coalesce: {running: true}, breaker: *tolerant}
  Adaptive:
    task: Job
    result: string
    handler: (*Script).run
    workers: {max: 64, adaptive: {min: 2}}
    timeout: 1m
    pause: true
    rate: *fast
  Loader: {task: int64, result: string, handler: (*Script).load, batch: {size: 100, wait: 2ms}, coalesce: {running: true}}
  Calendar: {task: Job, result: string, handler: (*Script).run, workers: 2, kind: scheduled, queue: *keyed}
  Ordinary: {task: Job, result: string, handler: (*Script).run, workers: 1}
  Lean:
    task: int
    handler: count
    workers: 2
    queue: {kind: keyed, capacity: 64}
    per_key: {concurrency: 2, rate: *fast}
    rate: *fast
    retry: 3
    weight: {by: weigh, limit: 1kB}
    pause: true
  LeanBatch: {task: int, handler: countAll, workers: 2, batch: 4}
  LeanRetry: {task: "[2]int64", handler: countPair, workers: 1, queue: {capacity: unbounded, kind: linked}, retry: 3, pause: true}
  LeanKeyed: {task: "*[64]int", handler: countPointer, workers: 1, queue: keyed, retry: 3}
