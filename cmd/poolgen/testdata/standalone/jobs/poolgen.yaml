# Every kind of pool, in a module that requires nothing. CI also tests it with Go 1.23 itself.
runtime: ../internal/poolrt
header: |
  Copyright 2026 The Authors.
pools:
  Plain: &doubling {task: int, result: int, handler: double}
  Cached: {<<: *doubling, preset: cached, panic: crash}
  Oldest: {<<: *doubling, queue: linked, policy: discard-oldest, timeout: 1m, timings: true}
  Stateful:
    task: int
    result: int
    handler: (*Conn).double
    workers: {core: 1, max: 2, state: "*Conn", start: dial, lock_os_thread: true}
    policy: caller-runs
    hooks: {before: note, error: noteError, drop: noteError}
  Scheduled: {<<: *doubling, kind: scheduled}
  Tree: {kind: forkjoin, task: int, result: int, handler: doubleByForks}
  Flow:
    <<: *doubling
    kind: scheduled
    queue: keyed
    retry: {attempts: 2}
    rate: 1000/s
    per_key: {concurrency: 2}
    pause: true
  Batch: {task: int, result: int, handler: doubleAll, queue: keyed, batch: {size: 2, wait: 1ms}}
  Weighed: {<<: *doubling, weight: {by: weigh, limit: 100}}
  Merging: {<<: *doubling, queue: keyed, coalesce: latest}

  Traced: {kind: scheduled, task: int, workers: 1, hooks: {before: countHooks}}
  Keyed: {task: string, workers: 2, queue: keyed}
  Deadline: {task: Job, workers: 1, queue: {kind: priority, by: Job.Due}}
  FlowDeadline: {task: Job, workers: 1, queue: {kind: priority, by: Job.Due}, pause: true}
  Rank: {task: "*Rank", workers: 1, queue: priority}
  FlowRank: {task: "*Rank", workers: 1, queue: priority, pause: true}
  Level: {task: Level, workers: 1, queue: priority}
  FlowLevel: {task: Level, workers: 1, queue: priority, pause: true}
