version: 1
pools:
  adapting:
    task: int
    workers: {max: 200, adaptive: true}
    queue: {kind: linked, capacity: 1024}
    policy: block
    hooks: {error: ignoreError}
  fixed:
    task: int
    workers: 200
    queue: {kind: linked, capacity: 1024}
    policy: block
    hooks: {error: ignoreError}
