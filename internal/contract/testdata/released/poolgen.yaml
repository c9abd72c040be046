pools:
  Plain:
    task: Task
    result: int
    policy: block
    handler: Task.RunAlone
    queue: array
    workers: {core: 1, max: 1, grow: eager}
  Lossy:
    task: Task
    result: int
    policy: discard-oldest
    handler: Task.Run
    queue: linked
    hooks: {error: (*Probe).Error, drop: (*Probe).Drop, terminated: (*Probe).Terminated}
    workers: {core: 1, max: 1, grow: when-full}
  Hooked:
    task: Task
    result: int
    policy: caller-runs
    handler: (*Conn).Run
    queue: {kind: priority, by: Task.By}
    timeout: 1000h0m0s
    timings: true
    hooks: {error: (*Probe).Error, drop: (*Probe).Drop, terminated: (*Probe).Terminated, before: (*Probe).Before, after: (*Probe).After}
    workers: {core: 1, max: 1, grow: eager, state: "*Conn", start: (*Probe).Start, stop: (*Probe).Stop, lock_os_thread: true}
  Serial:
    task: Task
    result: int
    policy: custom
    handler: Task.Run
    queue: {kind: keyed, by: Task.By}
    hooks: {error: (*Probe).Error, drop: (*Probe).Drop, terminated: (*Probe).Terminated, reject: (*Probe).Reject}
    workers: {core: 1, max: 1, grow: when-full}
  Timed:
    task: Task
    result: int
    policy: block
    handler: (*Conn).Run
    kind: scheduled
    schedule: {missed: catch-up, on_failure: continue, delayed_after_shutdown: run, periodic_after_shutdown: cancel}
    timeout: 1000h0m0s
    timings: true
    hooks: {error: (*Probe).Error, drop: (*Probe).Drop, terminated: (*Probe).Terminated, before: (*Probe).Before, after: (*Probe).After}
    workers: {core: 1, max: 1, state: "*Conn", start: (*Probe).Start, stop: (*Probe).Stop, lock_os_thread: true}
  Tree:
    task: Task
    result: int
    policy: block
    handler: runTree
    kind: forkjoin
    hooks: {error: (*Probe).Error, drop: (*Probe).Drop, terminated: (*Probe).Terminated}
    workers: {core: 1, max: 1}
  Brittle:
    task: Task
    result: int
    policy: block
    handler: runBrittle
    kind: forkjoin
    panic: crash
    workers: {core: 1, max: 1}
