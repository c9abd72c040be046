version: 1
pakage: badkeys
pools:
  Fine:
    task: Job
    handler: run
  Typos:
    task: Job
    handlr: run
    workers: {corePoolSize: 2, keep_alive: 1s, keepAlive: 2s}
    queue: {size: 10}
    policy:
  NoTask:
    handler: run
