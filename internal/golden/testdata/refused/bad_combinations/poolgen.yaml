pools:
  CoreAboveMax: {task: Job, workers: {core: 4, max: 2}}
  OldestOfNone: {task: Job, queue: synchronous, policy: discard-oldest}
  OldestOfCached: {task: Job, preset: cached, policy: discard-oldest}
  OldestByRank: {task: Job, queue: {kind: priority, by: Job.ID}, policy: discard-oldest}
  OldestByKey: {task: Job, queue: {kind: keyed, by: Job.ID}, policy: discard-oldest}
  CallerOvertakes: {task: Job, queue: {kind: keyed, by: Job.ID}, policy: caller-runs}
  KeyedGrows: {task: Job, queue: {kind: keyed, by: Job.ID}, workers: {core: 1, max: 2}}
  NoRejectHook: {task: Job, policy: custom}
  IdleRejectHook: {task: Job, hooks: {reject: spill}}
  ScheduleOfExecutor: {task: Job, schedule: {missed: skip}}
  PresetOfScheduled: {task: Job, kind: scheduled, preset: fixed}
  ByOfArray: {task: Job, queue: {kind: array, by: Job.ID}}
  RoomInSynchronous: {task: Job, queue: {kind: synchronous, capacity: 1}}
  NoStart: {task: Job, workers: {state: int}}
  Misfit: {task: Job, handler: run, hooks: {drop: spill}}
  UnseenTimeout: {task: Job, handler: run, timeout: 1s}
  Taken: {task: Job}
  Twin: {task: Job}
  twin: {task: Job}
