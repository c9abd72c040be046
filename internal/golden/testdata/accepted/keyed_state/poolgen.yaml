pools:
  Work:
    task: script.Task
    result: string
    handler: (*conn).run
    workers:
      max: 2
      state: "*conn"
      start: (*dialer).dial
      stop: (*conn).hangUp
    queue: {kind: keyed, by: initial, capacity: 3}
    policy: abort
