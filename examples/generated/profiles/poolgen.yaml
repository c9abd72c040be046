version: 1
pools:
  user:
    task: int64
    result: user
    handler: (*backend).loadUsers
    workers: 4
    batch: {size: 100, wait: 2ms}
    coalesce: {running: true}
    queue: {max_wait: 100ms}
    policy: abort
    timeout: 1s
  page:
    task: user
    result: "[]byte"
    handler: (*backend).render
    workers: {max: 512, adaptive: {latency: 150ms}}
    queue: {max_wait: 100ms}
    policy: abort
    timeout: 1s
